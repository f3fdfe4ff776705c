#pragma once

// Fitting a generalised Pareto tail, from a threshold that the data choose. See docs/methods/logs.md.

#include <optional>
#include <span>
#include <vector>

#include "host/noise/empirical.hpp"

namespace tailbound::noise {

/// The fewest values that a tail is fitted to.
inline constexpr std::size_t least_fitted = 20;

/// Sets the shape and scale of `fit` from ascending excesses over its threshold, whose weights add up to its `samples`.
/// This is the estimator of Zhang and Stephens (Technometrics 51, 2009): the mean of shape over scale on a grid,
/// weighted by the profile likelihood. It is as sharp as maximum likelihood, and exists for every sample.
[[nodiscard]] TailFit fit_excesses(const std::vector<Atom>& excesses, TailFit fit);

/// A fit to as much of `top` as passes a test of fit, if any of it does. Those are the ascending values above
/// `threshold` in a sample of `count`.
[[nodiscard]] std::optional<TailFit> choose_tail(std::span<const double> top, double threshold, double count);

}  // namespace tailbound::noise
