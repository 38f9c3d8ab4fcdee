"""MobileGL's SSIM: one window over the whole picture, per channel, with population variances."""

from statistics import fmean

from PIL import Image

from swapshot.images.area import Area

# SSIM's usual stabilisers, for values up to 255.
C1 = (0.01 * 255) ** 2
C2 = (0.03 * 255) ** 2


def ssim_global(area: Area) -> float:
    actual, golden, difference = (_moments(each, area.kept) for each in (area.actual, area.golden, area.difference))
    channels = []
    for (mean_a, square_a), (mean_g, square_g), (_, square_d) in zip(actual, golden, difference, strict=True):
        variances = square_a - mean_a**2 + square_g - mean_g**2
        covariance = (square_a + square_g - square_d) / 2 - mean_a * mean_g  # as (a - g)² = a² + g² - 2ag
        luminance = (2 * mean_a * mean_g + C1) / (mean_a**2 + mean_g**2 + C1)
        channels.append(luminance * (2 * covariance + C2) / (variances + C2))
    return fmean(channels)


def _moments(picture: Image.Image, kept: Image.Image) -> list[tuple[float, float]]:
    """The mean and the mean square of each channel. A histogram gives them with no copy of the picture."""
    histogram = picture.histogram(kept)
    channels = [histogram[start : start + 256] for start in (0, 256, 512)]
    values, squares = range(256), [value**2 for value in range(256)]
    return [(fmean(values, counts), fmean(squares, counts)) for counts in channels]
