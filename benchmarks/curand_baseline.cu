// The barrier as a CUDA programmer would first write it, for scripts/gpu-check to time the sampler against: a block a
// step, cuRAND's Philox normals times each rank's factor, and a CUB maximum. Prints draws per second.

#include <curand_kernel.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cub/block/block_reduce.cuh>
#include <random>
#include <vector>

namespace {

constexpr int ranks = 100'000;
constexpr int threads = 256;
constexpr int launch_steps = 1 << 15;
constexpr int launches = 64;

struct Larger {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

__global__ void curand_barrier(const float4* factors, unsigned long long first_step, float* times) {
  curandStatePhilox4_32_10_t state;
  curand_init(1, (first_step + blockIdx.x) * threads + threadIdx.x, 0, &state);
  float latest = 0;
  for (int block = threadIdx.x; block < ranks / 4; block += threads) {
    const float4 z = curand_normal4(&state);
    const float4 factor = factors[block];
    latest = fmaxf(latest, fmaxf((1 + 0.02F * z.x) * factor.x, (1 + 0.02F * z.y) * factor.y));
    latest = fmaxf(latest, fmaxf((1 + 0.02F * z.z) * factor.z, (1 + 0.02F * z.w) * factor.w));
  }
  using Reduce = cub::BlockReduce<float, threads>;
  __shared__ Reduce::TempStorage shared;
  latest = Reduce(shared).Reduce(latest, Larger());
  if (threadIdx.x == 0) times[blockIdx.x] = latest;
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

}  // namespace

int main() {
  std::mt19937 random(1);
  std::normal_distribution<float> spread(1, 0.01F);
  std::vector<float> factors(ranks);
  for (float& factor : factors) factor = spread(random);
  std::vector<float> times(launch_steps);
  float4* device_factors = nullptr;
  float* device_times = nullptr;
  check(cudaMalloc(&device_factors, ranks * sizeof(float)));
  check(cudaMalloc(&device_times, launch_steps * sizeof(float)));
  check(cudaMemcpy(device_factors, factors.data(), ranks * sizeof(float), cudaMemcpyHostToDevice));

  auto began = std::chrono::steady_clock::now();
  for (unsigned long long launch = 0; launch <= launches; ++launch) {
    curand_barrier<<<launch_steps, threads>>>(device_factors, launch * launch_steps, device_times);
    check(cudaGetLastError());
    check(cudaMemcpy(times.data(), device_times, launch_steps * sizeof(float), cudaMemcpyDeviceToHost));
    if (launch == 0) began = std::chrono::steady_clock::now();  // the first launch warms up
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - began;
  std::printf("%.6g\n", double{ranks} * launch_steps * launches / seconds.count());
}
