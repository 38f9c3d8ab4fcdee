"""MobileGL's SSIM: one window over the whole picture, per channel, with population variances."""

from statistics import fmean

from PIL.ImageStat import Stat

from swapshot.images.area import Area

# SSIM's usual stabilisers, for values up to 255.
C1 = (0.01 * 255) ** 2
C2 = (0.03 * 255) ** 2


def ssim_global(area: Area) -> float:
    # Stat works from a histogram, with no copy of the picture.
    actual, golden, difference = (Stat(each, area.kept) for each in (area.actual, area.golden, area.difference))
    channels = []
    for band, count in enumerate(actual.count):
        mean_a, mean_g = actual.mean[band], golden.mean[band]
        square_a, square_g, square_d = (each.sum2[band] / count for each in (actual, golden, difference))
        variances = square_a - mean_a**2 + square_g - mean_g**2
        covariance = (square_a + square_g - square_d) / 2 - mean_a * mean_g  # as (a - g)² = a² + g² - 2ag
        luminance = (2 * mean_a * mean_g + C1) / (mean_a**2 + mean_g**2 + C1)
        channels.append(luminance * (2 * covariance + C2) / (variances + C2))
    return fmean(channels)
