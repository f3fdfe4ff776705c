#pragma once

// The executor of kernels/backends/executor.hpp on Kokkos' default execution space, in calls that Kokkos 3.4 and 4
// share.

#include <Kokkos_Core.hpp>

#include "kernels/clocks/clock_model.hpp"
#include "support/memory.hpp"

namespace tailbound::kernels::kokkos {

using Space = Kokkos::DefaultExecutionSpace;
using Items = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;
using Teams = Kokkos::TeamPolicy<Space>;

inline constexpr bool on_host = Kokkos::SpaceAccessibility<Kokkos::HostSpace, Space::memory_space>::accessible;

template <class Functor>
struct EachItem {
  Functor functor;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const { functor(static_cast<std::uint32_t>(i)); }
};

template <class Functor>
struct SumOfTeam {
  static constexpr std::uint32_t items = 4096;
  Functor functor;
  std::uint32_t count;
  std::uint64_t* total;

  KOKKOS_INLINE_FUNCTION void operator()(const Teams::member_type& team) const {
    const std::uint32_t first = team.league_rank() * items;
    std::uint64_t sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, first, smaller(first + items, count)),
        [&](std::uint32_t i, std::uint64_t& part) { part += functor(i); }, sum);
    Kokkos::single(Kokkos::PerTeam(team), [&] { Kokkos::atomic_add(total, sum); });
  }
};

template <class Functor>
struct MaxOfTeam {
  Functor functor;
  std::uint32_t length;

  KOKKOS_INLINE_FUNCTION void operator()(const Teams::member_type& team) const {
    const std::uint32_t segment = team.league_rank();
    float largest = no_time;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, length),
        [&](std::uint32_t i, float& part) { part = larger(part, functor(segment, i)); }, Kokkos::Max<float>(largest));
    Kokkos::single(Kokkos::PerTeam(team), [&] { functor.finish(segment, largest); });
  }
};

template <class Functor>
struct KthOfTeam {
  Functor functor;
  std::uint32_t length;
  std::uint32_t k;

  KOKKOS_INLINE_FUNCTION void operator()(const Teams::member_type& team) const {
    const std::uint32_t segment = team.league_rank();
    const float value = kth_largest(k, [&](std::uint32_t key) {
      std::uint32_t count = 0;
      Kokkos::parallel_reduce(
          Kokkos::TeamThreadRange(team, length),
          [&](std::uint32_t i, std::uint32_t& part) { part += ordered(functor(segment, i)) >= key ? 1 : 0; }, count);
      return count;
    });
    Kokkos::single(Kokkos::PerTeam(team), [&] { functor.finish(segment, value); });
  }
};

class Executor {
 public:
  template <class T>
  class Buffer {
   public:
    explicit Buffer(std::size_t size) : view_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "tailbound"), size) {}

    [[nodiscard]] T* data() const { return view_.data(); }
    [[nodiscard]] auto front(std::size_t count) const {
      return Kokkos::subview(view_, std::pair<std::size_t, std::size_t>(0, count));
    }

   private:
    Kokkos::View<T*, Space> view_;
  };

  class Range {
   public:
    explicit Range(const char* name) { Kokkos::Profiling::pushRegion(name); }
    ~Range() { Kokkos::Profiling::popRegion(); }
    Range(const Range&) = delete;
    Range& operator=(const Range&) = delete;
  };

  /// Kokkos cannot ask a device for its free memory; there an allocation that is too large throws.
  static void require_memory(const char* what, double bytes) {
    if (on_host) tailbound::require_memory(what, bytes);
  }

  template <class T>
  static void upload(Buffer<T>& buffer, const T* from, std::size_t count) {
    Kokkos::deep_copy(buffer.front(count), HostView<const T>(from, count));
  }

  template <class T>
  static void download(const Buffer<T>& buffer, std::size_t count, T* to) {
    Kokkos::deep_copy(HostView<T>(to, count), buffer.front(count));
  }

  template <class Functor>
  static void for_each(std::uint32_t count, const Functor& functor) {
    Kokkos::parallel_for(Functor::label, Items(0, count), EachItem<Functor>{functor});
  }

  template <class Functor>
  static void sum(std::uint32_t count, const Functor& functor, std::uint64_t* total) {
    const auto teams = static_cast<int>(groups_of(count, SumOfTeam<Functor>::items));
    Kokkos::parallel_for(Functor::label, Teams(teams, Kokkos::AUTO), SumOfTeam<Functor>{functor, count, total});
  }

  template <class Functor>
  static void max_per_segment(std::uint32_t segments, std::uint32_t length, const Functor& functor) {
    Kokkos::parallel_for(Functor::label, Teams(static_cast<int>(segments), Kokkos::AUTO),
                         MaxOfTeam<Functor>{functor, length});
  }

  template <class Functor>
  static void kth_per_segment(std::uint32_t segments, std::uint32_t length, std::uint32_t k, const Functor& functor) {
    Kokkos::parallel_for(Functor::label, Teams(static_cast<int>(segments), Kokkos::AUTO),
                         KthOfTeam<Functor>{functor, length, k});
  }

 private:
  template <class T>
  using HostView = Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
};

}  // namespace tailbound::kernels::kokkos
