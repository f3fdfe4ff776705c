"""The forecasts' benchmarks. Each is a whole process, which also writes its rows."""

import shlex
from pathlib import Path

from benchmarks.race import Case, Limit, Product

LLAMA = "train --gpu h100 --seq 8192 --model transformer:kv-heads=8,gated=1,vocab=128256,"
LLAMA_70B = LLAMA + "layers=80,hidden=8192,heads=64,ffn=28672"
LLAMA_405B = LLAMA + "layers=126,hidden=16384,heads=128,ffn=53248"
DEEPSEEK = Path(__file__).resolve().parent.parent / "docs/examples/deepseek-v3.json"


def cases(product: Product) -> list[Case]:
    def limit(name: str, command: str, seconds: float | None = None) -> Limit:
        return Limit(f"train, {name}", lambda: product.run(command), seconds)

    plans = (
        "--tp 1:8:x2 --pp 1:16:x2 --cp 1,2 --micro-batch 1,2 --virtual-stages 1,5 --recompute none,full --zero 0:3:+1"
    )
    sizes = "--gpus 1Ki:8Ki:x2 --batch 16Ki:64Ki:+16Ki"
    large = f"{LLAMA_405B} --gpus 102400 --batch 12800"
    noisy = f"{large} --tp 8 --pp 16 --virtual-stages 8 --noise normal:cv=0.02"
    experts = f"train --model {shlex.quote(str(DEEPSEEK))} --gpu gb200 --seq 8192 --best 5"
    rails = "clos:pods=32,leaves=48,hosts=64,aggs=64,uplinks=16,rails=8,nvlink=9"
    return [
        limit("20,480 plans of Llama 3 70B as rows", f"{LLAMA_70B} {plans} {sizes} --out plans.csv", 20_480 / 20_000),
        limit("the best plans of Llama 3 405B on 102,400 GPUs", f"{large} --best 5"),
        limit("the best plans of DeepSeek-V3 on 102,400 GPUs", f"{experts} --gpus 102400 --batch 102400", 2),
        limit("the best plans of DeepSeek-V3 on up to 102,400 GPUs", f"{experts} --max-gpus 102400 --batch 61440", 2),
        limit("Llama 3 405B with noise, a draw per step", noisy, 2),
        limit("that job over 20 counts of tokens", f"{noisy} --tokens 1T:20T:+1T", 2),
        limit(
            "Llama 3 405B on a rail fabric of 98,304 GPUs",
            f"{LLAMA_405B} --gpus 98304 --batch 12288 --tp 8 --pp 16 --virtual-stages 8 --topology {rails}",
            4.7,
        ),
        limit(
            "that job with noise and a spread, a draw per operation",
            f"{noisy} --rank-spread 1% --noise-lasts operation",
            2,
        ),
    ]
