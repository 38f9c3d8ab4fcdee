"""Which pixels of two pictures are judged, and how far apart they are."""

from typing import NamedTuple

from PIL import Image, ImageChops

from swapshot.records.errors import Kind, step_error
from swapshot.records.specs import Criteria, Region

WINDOW = 7  # the side of SSIM's window
REACH = WINDOW // 2
ROUNDING = 8  # levels by which correct drivers may differ in a pixel


class Area(NamedTuple):
    """The cropped part of both pictures. All its images have the size of `region`."""

    region: Region
    actual: Image.Image
    golden: Image.Image
    kept: Image.Image  # 255 where a pixel is judged, 0 where it is ignored
    difference: Image.Image  # per channel, without sign; 0 where ignored
    distance: Image.Image  # the largest of a pixel's three differences

    def pixels_over(self, levels: int) -> int:
        """How many pixels differ by more than that."""
        return sum(self.distance.histogram()[levels + 1 :])

    def around_differences(self, margin: int) -> "Area":
        """The part that holds all differences, of which there must be one."""
        changed = self.distance.getbbox()
        assert changed
        left, top = (max(edge - margin, 0) for edge in changed[:2])
        right, bottom = min(changed[2] + margin, self.region.width), min(changed[3] + margin, self.region.height)
        region = Region(right - left, bottom - top, self.region.x + left, self.region.y + top)
        if region == self.region:
            return self
        return Area(region, *(picture.crop((left, top, right, bottom)) for picture in self[1:]))

    def bounds_over(self, levels: int) -> Region | None:
        """The rectangle around the pixels that differ by more than that, in the uncropped picture."""
        if not (box := self.distance.point(lambda level: level > levels).getbbox()):
            return None
        left, top, right, bottom = box
        return Region(right - left, bottom - top, self.region.x + left, self.region.y + top)


def shown_by(golden: tuple[int, int], actual: Image.Image, window: Region | None, criteria: Criteria) -> Image.Image:
    """The recorded window's part of the picture if the golden has that size, else all of it."""
    if not window or golden != (window.width, window.height) or criteria.crop == window:
        return actual
    return actual.crop(_box(window))


def judged_area(actual: Image.Image, golden: Image.Image, criteria: Criteria) -> Area:
    region = _crop_region(actual, golden, criteria.crop)
    if criteria.crop:
        actual, golden = actual.crop(_box(region)), golden.crop(_box(region)) if _fits(region, golden) else golden
    kept = Image.new("L", actual.size, 255)
    difference = ImageChops.difference(actual, golden)
    for ignored in criteria.ignore:
        left, top, right, bottom = _box(ignored)
        box = (
            min(left - region.x, region.width),
            min(top - region.y, region.height),
            min(right - region.x, region.width),
            min(bottom - region.y, region.height),
        )
        kept.paste(0, box)
        difference.paste(0, box)
    if not kept.getbbox():
        cause = "`ignore` leaves no pixel to compare."
        raise step_error(cause, kind="nothing-to-compare", blame="config", remedy="Make the ignored regions smaller.")
    return Area(region, actual, golden, kept, difference, _largest_channel(difference))


def _crop_region(actual: Image.Image, golden: Image.Image, crop: Region | None) -> Region:
    crop = crop or Region(0, 0, 0, 0)
    region = Region(crop.width or actual.width, crop.height or actual.height, crop.x, crop.y)
    sizes = f"The picture is {actual.width}x{actual.height} and the golden {golden.width}x{golden.height}"
    if not _fits(region, actual):
        cause = f"The crop {region} does not fit the {actual.width}x{actual.height} picture."
        remedy = "Correct `crop`. A width or height of 0 is the picture's whole width or height, not the remainder."
        raise step_error(cause, kind=Kind.CROP_OUT_OF_BOUNDS, blame="config", remedy=remedy)
    if not (crop.width or crop.height) and actual.size != golden.size:
        remedy = "Use a golden of the picture's size, or set a `crop` that fits both."
        if _fits(corner := Region(*golden.size, 0, actual.height - golden.height), actual):
            remedy += f" If the replay's window is larger than the recorded one, set `crop` to {corner}."
        raise step_error(f"{sizes}.", kind=Kind.SIZE_MISMATCH, blame="config", remedy=remedy)
    # A golden of exactly the crop's size shows that part alone.
    if not _fits(region, golden) and golden.size != (crop.width, crop.height):
        cause = f"{sizes}, too small for the crop {region}."
        raise step_error(cause, kind=Kind.SIZE_MISMATCH, blame="config", remedy="Set a `crop` that fits both.")
    return region


def _box(region: Region) -> tuple[int, int, int, int]:
    return region.x, region.y, region.x + region.width, region.y + region.height


def _fits(region: Region, picture: Image.Image) -> bool:
    left, top, right, bottom = _box(region)
    return 0 <= left < right <= picture.width and 0 <= top < bottom <= picture.height


def _largest_channel(difference: Image.Image) -> Image.Image:
    largest = Image.new("L", difference.size)
    if changed := difference.getbbox():
        red, green, blue = difference.crop(changed).split()
        largest.paste(ImageChops.lighter(ImageChops.lighter(red, green), blue), changed)
    return largest
