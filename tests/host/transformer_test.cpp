// The expected counts are those that the models' publishers give for their weights.

#include "tailbound/transformer.hpp"

#include "tests/helpers.hpp"

namespace tailbound {
namespace {

Transformer configured(const std::string& keys) {
  Context context;
  return read_transformer({"config.json", std::make_shared<const std::string>("{" + keys + "}")}, context);
}

std::string sized(const char* type, const std::vector<int>& sizes, const std::string& more = "") {
  std::string keys = R"("model_type": ")" + std::string(type) + '"';
  auto size = sizes.begin();
  for (const char* key : {"num_hidden_layers", "hidden_size", "num_attention_heads", "num_key_value_heads",
                          "intermediate_size", "vocab_size"})
    keys += ", \"" + std::string(key) + "\": " + std::to_string(*size++);
  return more.empty() ? keys : keys + ", " + more;
}

TEST(Transformers, EachModelTypeHasItsPublishedParameters) {
  for (const auto& [keys, total] : std::vector<std::pair<std::string, std::int64_t>>{
           {sized("llama", {32, 4096, 32, 8, 14336, 128256}), 8'030'261'248},
           {sized("mistral", {32, 4096, 32, 8, 14336, 32000}, R"("head_dim": null)"), 7'241'732'096},
           {sized("mistral", {40, 5120, 32, 8, 14336, 131072}, R"("head_dim": 128)"), 12'247'782'400},
           {sized("qwen2", {28, 3584, 28, 4, 18944, 152064}), 7'615'616'512},
           {sized("qwen3", {28, 1024, 16, 8, 3072, 151936}, R"("tie_word_embeddings": true)"), 596'049'920},
           {sized("mixtral", {32, 4096, 32, 8, 14336, 32000}, R"("num_local_experts": 8, "num_experts_per_tok": 2)"),
            46'702'792'704},
           {sized("qwen3_moe", {48, 2048, 32, 4, 6144, 151936},
                  R"("head_dim": 128, "num_experts": 128, "num_experts_per_tok": 8, "moe_intermediate_size": 768)"),
            30'532'122'624},
           {R"("model_type": "gpt2", "n_layer": 12, "n_embd": 768, "n_head": 12, "vocab_size": 50257)", 124'439'808},
           {sized("deepseek_v3", {61, 7168, 128, 128, 18432, 129280},
                  R"("q_lora_rank": 1536, "kv_lora_rank": 512, "qk_nope_head_dim": 128, "qk_rope_head_dim": 64,
                     "v_head_dim": 128, "first_k_dense_replace": 3, "n_routed_experts": 256, "n_shared_experts": 1,
                     "moe_intermediate_size": 2048, "num_experts_per_tok": 8)"),
            671'026'419'200}})
    EXPECT_EQ(count_parameters(configured(keys)).total, total) << keys;
}

TEST(Transformers, OnlyTheRoutedExpertsOfSparseLayersAreInactive) {
  const ParameterCounts counts = count_parameters(configured(
      sized("qwen3_moe", {6, 64, 4, 4, 256, 100},
            R"("num_experts": 8, "num_experts_per_tok": 2, "moe_intermediate_size": 32, "decoder_sparse_step": 2,
               "mlp_only_layers": [0, 3])")));
  EXPECT_EQ(counts.total - counts.active, 2 * 6 * 3 * 64 * 32);  // layers 1 and 5
}

TEST(Transformers, FlopsAreThoseOfMegatronsFormulaWithoutRecomputation) {
  // Korthikanti and others, equation 7: 72 L h^2 (1 + s / 6h + v / 12hL) for each token.
  const Transformer gpt{.layers = 96, .hidden = 12288, .heads = 96, .ffn = 4 * 12288, .vocab = 51200};
  EXPECT_DOUBLE_EQ(flops_per_token(gpt, 2048),
                   72.0 * 96 * 12288 * 12288 * (1 + 2048.0 / 6 / 12288 + 51200.0 / 12 / 12288 / 96));
}

TEST(Transformers, AFaultyConfigurationIsRefusedByItsKey) {
  EXPECT_REFUSED(configured(R"("model_type": "mamba2")"), "mamba2");
  EXPECT_REFUSED(configured(R"("hidden_size": 8)"), "model_type is missing");
  EXPECT_REFUSED(configured(R"("model_type": "llama")"), "num_hidden_layers is missing");
  EXPECT_REFUSED(configured(sized("llama", {2, -64, 4, 4, 8, 9})), "hidden_size is '-64'");
  EXPECT_REFUSED(configured(sized("llama", {2, 64, 0, 4, 8, 9})), "heads is 0");
  EXPECT_REFUSED(configured(sized("llama", {2, 64, 4, 4, 8, 9}, R"("tie_word_embeddings": "maybe")")), "'maybe'");
  EXPECT_REFUSED(configured(sized("llama", {90000, 90'000'000, 4, 4, 8, 9})), "the limit");
}

}  // namespace
}  // namespace tailbound
