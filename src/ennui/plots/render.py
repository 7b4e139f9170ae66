"""A figure as the bytes of a file: as wide as it was made, and with no date in it."""

import io
import warnings

from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from PIL import Image

from ennui.plots import style

SCREEN_PIXELS_PER_INCH = 100
NOTE_HEIGHT = 0.17  # inches
OVERHANG = 0.03  # inches, of the blank margin that surrounds any text


def lay_out(figure: Figure, note: str = "") -> Bbox:
    """Fix the layout, write the note in a strip below it, and give the area to draw, in inches."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    whole, used = figure.bbox_inches, figure.get_tightbbox()
    if not all(whole.padded(OVERHANG).contains(*corner) for corner in used.get_points()):
        warnings.warn(
            f"Part of the figure {figure.get_label()!r} lies beyond its edge, and is cut off. "
            "Give it a larger figsize, or shorter text.",
            stacklevel=3,
        )
    if not note:
        return whole.frozen()
    corner = (1 - 0.05 / whole.width, -0.02 / whole.height)
    look = {"ha": "right", "va": "top", "size": 8, "color": style.GREY}
    figure.text(*corner, note, look)
    return Bbox([(0, -NOTE_HEIGHT), whole.max])


def image(figure: Figure, box: Bbox) -> Image.Image:
    drawn = io.BytesIO()
    figure.savefig(drawn, format="tiff", dpi=style.DPI, bbox_inches=box)  # nothing to compress
    return Image.open(drawn).convert("RGB")


def png(picture: Image.Image) -> bytes:
    """With a palette, which takes a third of the space."""
    file = io.BytesIO()
    picture.quantize(method=Image.Quantize.MAXCOVERAGE).save(file, "png", dpi=(style.DPI,) * 2)
    return file.getvalue()


def pdf(figure: Figure, box: Bbox) -> bytes:
    file = io.BytesIO()
    figure.savefig(
        file, format="pdf", dpi=style.DPI, bbox_inches=box, metadata={"CreationDate": None}
    )
    return file.getvalue()
