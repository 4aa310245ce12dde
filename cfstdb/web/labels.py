"""The words that pages use for fields, controls and choices."""

from cfstdb.columns.derived import title_of
from cfstdb.columns.fields import FcType, Section

_CAPTIONS: dict[str, str] = {
    "width_mm": "Width, along the bending axis (mm)",
    "depth_mm": "Depth, in the plane of bending (mm)",
    "moment_top_knm": "Top moment (kN·m)",
    "moment_bottom_knm": "Bottom moment (kN·m)",
    "label": "Mark",
    "steel": "Steel grade",
    "braced": "Braced against sway",
    "uhpc": "UHPC",
    "concrete": "Concrete class",
    Section.STIRRUP_RECTANGULAR: "Rectangular with stirrups",
    Section.ROUND_ENDED: "Round-ended",
    FcType.CYLINDER_150: "150 mm cylinder",
    FcType.CYLINDER_100: "100 mm cylinder",
    FcType.CUBE_100: "100 mm cube",
    FcType.CUBE_150: "150 mm cube",
    FcType.CUBE_200: "200 mm cube",
    FcType.CYLINDER_UNSTATED: "Cylinder, size not stated",
    FcType.CUBE_UNSTATED: "Cube, size not stated",
}


def caption(name: str) -> str:
    """Return a field, a control or a choice, as a page names it."""
    return _CAPTIONS.get(name) or title_of(name)
