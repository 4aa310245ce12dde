"""Every field of a specimen, declared once.

Tables, views, Pandera schemas, templates, header matching, forms, labels and the data dictionary
derive from here.
"""

from dataclasses import KW_ONLY, dataclass
from enum import Enum, StrEnum, auto

from cfstdb.columns.units import Quantity


class Section(StrEnum):
    CIRCULAR = "circular"
    RECTANGULAR = "rectangular"
    STIRRUP_RECTANGULAR = "stirrup_rectangular"
    DOUBLE_SKIN = "double_skin"
    ROUND_ENDED = "round_ended"
    ELLIPTICAL = "elliptical"


class FcType(StrEnum):
    CYLINDER_150 = "cylinder_150"
    CYLINDER_100 = "cylinder_100"
    CUBE_100 = "cube_100"
    CUBE_150 = "cube_150"
    CUBE_200 = "cube_200"
    CYLINDER_UNSTATED = "cylinder_unstated"
    CUBE_UNSTATED = "cube_unstated"
    PRISM = "prism"
    UNKNOWN = "unknown"


SECTIONS = tuple(section.value for section in Section)
CIRCLES = (Section.CIRCULAR.value, Section.DOUBLE_SKIN.value)
RECTANGLES = (Section.RECTANGULAR.value, Section.STIRRUP_RECTANGULAR.value)
TWO_SIDED = tuple(section for section in SECTIONS if section not in CIRCLES)
"""The sections that have a width and a depth in place of a diameter."""
_DOUBLE_SKIN = (Section.DOUBLE_SKIN.value,)
_STIRRUPS = (Section.STIRRUP_RECTANGULAR.value,)


class Role(Enum):
    """What a field says about a specimen, which decides who may read it."""

    RECORD = auto()
    """Names it, or says where it was reported."""
    INPUT = auto()
    """Describes the column to a predictor."""
    PROPERTY = auto()
    """A further measurement, which a predictor may use where it is known."""
    ATTRIBUTE = auto()
    """How it was made or loaded. Some values make a test not ordinary."""
    RESULT = auto()
    """What the test gave. Never an input of a model that predicts the load."""
    RUN = auto()
    """How a simulation was made."""


@dataclass(frozen=True)
class Field:
    """One column of a file, a view or a DataFrame."""

    name: str
    title: str
    """Its short name on a form."""
    meaning: str
    _: KW_ONLY
    role: Role
    table: str = "specimens"
    """The table that holds its curated value."""
    symbol: str = ""
    quantity: Quantity | None = None
    limits: tuple[float, float] | None = None
    """Inclusive, in the stored unit. A value outside is impossible, not merely odd."""
    choices: tuple[str, ...] = ()
    is_flag: bool = False
    default: str | bool | None = None
    """Taken where no listing says. A field without one stays blank, which means unknown."""
    required: bool = False
    """Whether a test of one of `sections` is unusable without it."""
    sections: tuple[str, ...] = SECTIONS
    spellings: str = ""
    """Other headers, separated by commas. Case, spaces and punctuation do not count."""

    @property
    def kind(self) -> type[float] | type[str] | type[bool]:
        return float if self.quantity else bool if self.is_flag else str

    @property
    def headers(self) -> list[str]:
        return [self.name, *(word.strip() for word in self.spellings.split(",") if word.strip())]


_MM, _MPA, _KN, _RATIO = Quantity.LENGTH, Quantity.STRESS, Quantity.FORCE, Quantity.RATIO

# fmt: off
_DECLARED = (
    Field(
        "source", "Source", "The paper or report, as first author and year",
        role=Role.RECORD, table="sources",
        spellings="author, authors, researcher, researchers, reference, references, ref, refs, "
        "refference, author year, study, paper, literature, investigator, investigators, "
        "tested by, data source, ref no, reference no, 作者, 文献, 参考文献, 来源, 数据来源",
    ),
    Field(
        "label", "Label", "The specimen's name in its source",
        role=Role.RECORD,
        spellings="specimen, specimens, specimen label, specimen name, specimen no, "
        "specimen number, specimen id, speciment, specimen code, designation, notation, sample, "
        "sample id, sample name, test id, test no, test, name, column id, id, 试件, 试件编号, "
        "试件符号, 试件标号, 试件名称, 编号, no, number, mark, member, column, col, "
        "column reference, column ref, specimen reference, specimen ref",
    ),
    Field(
        "section", "Section", "Section type",
        role=Role.INPUT, choices=SECTIONS,
        spellings="section type, shape, shape type, shape code, cross section, type of section, "
        "截面, 截面形状, 截面形式, 截面类型, 形状",
    ),
    Field(
        "diameter_mm", "Diameter", "Outer diameter",
        role=Role.INPUT, symbol="D", quantity=_MM, limits=(20, 5000), required=True,
        sections=CIRCLES, spellings="D, Do, D0, OD, dia, diam, outer diameter, 直径, 外径",
    ),
    Field(
        "width_mm", "Width", "Outer side along the bending axis",
        role=Role.INPUT, symbol="B", quantity=_MM, limits=(20, 5000), required=True,
        sections=TWO_SIDED, spellings="B, Bo, W, breadth, side length, 宽, 宽度, 边长",
    ),
    Field(
        "depth_mm", "Depth", "Outer side in the plane of bending",
        role=Role.INPUT, symbol="H", quantity=_MM, limits=(20, 5000), required=True,
        sections=TWO_SIDED, spellings="H, Ho, section height, 截面高度",
    ),
    Field(
        "thickness_mm", "Thickness", "Wall thickness of the (outer) tube",
        role=Role.INPUT, symbol="t", quantity=_MM, limits=(0.3, 150), required=True,
        spellings="t, to, t0, ts, thk, thick, wall thickness, 壁厚, 厚度",
    ),
    Field(
        "corner_radius_mm", "Corner radius",
        "Outer radius of a rectangle's corners; blank is unknown, and is computed as sharp",
        role=Role.INPUT, symbol="r", quantity=_MM, limits=(0, 2500), sections=RECTANGLES,
        spellings="r0, ro, r ext, outer radius, 圆角半径, 倒角半径",
    ),
    Field(
        "length_mm", "Length",
        "Length between supports, or a stub's height; a FEM run or a stirrup study's stub may "
        "lack it",
        role=Role.INPUT, symbol="L", quantity=_MM, limits=(30, 50_000), required=True,
        spellings="L, height, column length, 长度, 柱长, 高度, 柱高",
    ),
    Field(
        "end_condition", "Ends", "How the ends were held; blank is unknown",
        role=Role.INPUT, table="loading_conditions", choices=("pinned", "fixed", "flat"),
        spellings="end conditions, ends, boundary, boundary condition, boundary conditions, BC, "
        "support, supports, support condition, end support, 边界条件",
    ),
    Field(
        "effective_length_factor", "Effective length factor",
        "Effective length over length_mm; blank is computed as 0.5 for fixed ends, else as 1",
        role=Role.INPUT, table="loading_conditions", symbol="K", quantity=Quantity.FACTOR,
        limits=(0.5, 5),
    ),
    Field(
        "fy_mpa", "Steel fy", "Yield strength of the (outer) tube",
        role=Role.INPUT, symbol="fy", quantity=_MPA, limits=(100, 2000), required=True,
        spellings="fyo, fs, fsy, fsyo, fys, fay, σy, σsy, sσy, yield strength, yield stress, "
        "yield, yielding strength, steel strength, 屈服强度, 钢材强度",
    ),
    Field(
        "fc_mpa", "Concrete fc",
        "Concrete strength as reported, on the specimen that fc_type names",
        role=Role.INPUT, symbol="fc", quantity=_MPA, limits=(5, 300), required=True,
        spellings="fcm, σc, σB, cσB, compressive strength, concrete strength, 抗压强度, 混凝土强度",
    ),
    Field(
        "fc_type", "Concrete specimen",
        "The specimen that fc_mpa was measured on. An unstated size is taken as 150 mm, and "
        "unknown as cylinder_150",
        role=Role.INPUT, choices=tuple(kind.value for kind in FcType), default=FcType.UNKNOWN.value,
        spellings="concrete type, concrete specimen, strength type, 试块类型",
    ),
    Field(
        "e_top_mm", "Top eccentricity", "Eccentricity at the top; blank is 0",
        role=Role.INPUT, table="loading_conditions", symbol="et", quantity=_MM,
        limits=(-5000, 5000),
        spellings="e, et, e0, eo, e1, ex, ecc, eccentricity, top eccentricity, eccentricity top, "
        "load eccentricity, loading eccentricity, initial eccentricity, end eccentricity, 偏心距",
    ),
    Field(
        "e_bottom_mm", "Bottom eccentricity",
        "Eccentricity at the bottom; blank is e_top_mm. Equal signs mean single curvature",
        role=Role.INPUT, table="loading_conditions", symbol="eb", quantity=_MM,
        limits=(-5000, 5000), spellings="eb, e2, e bot, bottom eccentricity, eccentricity bottom",
    ),
    Field(
        "inner_diameter_mm", "Inner diameter", "Outer diameter of the inner tube",
        role=Role.INPUT, table="inner_tubes", symbol="Di", quantity=_MM, limits=(5, 5000),
        required=True, sections=_DOUBLE_SKIN, spellings="Di, 内管直径",
    ),
    Field(
        "inner_thickness_mm", "Inner thickness", "Wall thickness of the inner tube",
        role=Role.INPUT, table="inner_tubes", symbol="ti", quantity=_MM, limits=(0.3, 150),
        required=True, sections=_DOUBLE_SKIN, spellings="ti, 内管壁厚",
    ),
    Field(
        "inner_fy_mpa", "Inner fy", "Yield strength of the inner tube",
        role=Role.INPUT, table="inner_tubes", symbol="fyi", quantity=_MPA, limits=(100, 2000),
        required=True, sections=_DOUBLE_SKIN, spellings="fyi, fsyi",
    ),
    Field(
        "stirrup_ratio", "Stirrup ratio", "Equivalent stirrup ratio ρsa = ρsv·fsv/fy",
        role=Role.INPUT, table="stirrups", symbol="ρsa", quantity=_RATIO, limits=(0, 0.1),
        required=True, sections=_STIRRUPS, spellings="ρsa, rho sa, equivalent stirrup ratio",
    ),
    Field(
        "load_kn", "Load", "Peak axial load",
        role=Role.RESULT, table="test_results", symbol="N", quantity=_KN, limits=(1, 2_000_000),
        required=True,
        spellings="N, P, Nu, Pu, Nexp, Pexp, Ntest, Ptest, Nt, Pt, Nue, Pue, Nut, Put, Ne, Pe, "
        "Nu exp, Pu exp, Nu test, Pu test, Nmax, Pmax, Nult, Pult, Fmax, Fexp, Ftest, test load, "
        "peak load, ultimate load, failure load, capacity, load capacity, compressive capacity, "
        "compression capacity, axial strength, axial force, 承载力, 荷载",
    ),
    Field(
        "load_definition", "Load definition",
        "What the source means by its ultimate load; blank is unknown",
        role=Role.RESULT, table="test_results", choices=("peak", "first_peak", "strain_limit"),
        spellings="ultimate load definition, definition of ultimate load, load criterion",
    ),
    Field(
        "strain_at_peak", "Strain at peak", "Mean axial strain at the peak load",
        role=Role.RESULT, table="test_results", symbol="εu", quantity=_RATIO, limits=(0, 0.5),
        spellings="peak strain, strain at peak load, strain at ultimate load, 峰值应变",
    ),
    Field(
        "deflection_at_peak_mm", "Deflection at peak", "Lateral deflection at the peak load",
        role=Role.RESULT, table="test_results", symbol="um", quantity=_MM, limits=(0, 2000),
        spellings="deflection at peak load, lateral deflection, mid-height deflection, um, 挠度",
    ),
    Field(
        "failure_mode", "Failure mode", "How the specimen failed, in its source's words",
        role=Role.RESULT, table="test_results",
        spellings="mode of failure, failure modes, failure type, failure, 破坏模式, 破坏形态",
    ),
    Field(
        "premature_failure", "Premature failure",
        "load_kn is not the member's peak, as when a weld failed first",
        role=Role.RESULT, table="test_results", is_flag=True, default=False,
    ),
    Field(
        "fu_mpa", "Steel fu", "Tensile strength of the tube",
        role=Role.PROPERTY, symbol="fu", quantity=_MPA, limits=(100, 2500),
        spellings="fuo, fsu, tensile strength, 抗拉强度",
    ),
    Field(
        "es_mpa", "Steel modulus", "Elastic modulus of the tube",
        role=Role.PROPERTY, symbol="Es", quantity=_MPA, limits=(50_000, 300_000),
        spellings="Ea, Eso",
    ),
    Field(
        "ec_mpa", "Concrete modulus", "Elastic modulus of the concrete",
        role=Role.PROPERTY, symbol="Ec", quantity=_MPA, limits=(3000, 80_000), spellings="Ecm",
    ),
    Field(
        "stirrup_volume_ratio", "Stirrup volume ratio", "Volumetric stirrup ratio ρsv",
        role=Role.PROPERTY, table="stirrups", symbol="ρsv", quantity=_RATIO, limits=(0, 0.1),
        sections=_STIRRUPS, spellings="ρsv, rho sv",
    ),
    Field(
        "stirrup_fy_mpa", "Stirrup fy", "Yield strength of the stirrups",
        role=Role.PROPERTY, table="stirrups", symbol="fsv", quantity=_MPA, limits=(100, 2000),
        sections=_STIRRUPS, spellings="fsv, fyv",
    ),
    Field(
        "tube_material", "Tube material", "What the tube is made of",
        role=Role.ATTRIBUTE, choices=("carbon_steel", "stainless", "aluminium", "bimetallic"),
        default="carbon_steel",
        spellings="material, material type, steel type, type of steel, 材料, 钢材类型",
    ),
    Field(
        "tube_forming", "Tube forming", "How the tube was made; blank is unknown",
        role=Role.ATTRIBUTE, choices=("welded", "cold_formed", "hot_finished", "seamless"),
        spellings="forming, fabrication, manufacture, manufacturing method",
    ),
    Field(
        "concrete_kind", "Concrete kind", "Kind of concrete; blank is unknown",
        role=Role.ATTRIBUTE, choices=("normal", "lightweight", "fibre", "recycled", "uhpc"),
        spellings="concrete type, type of concrete, 混凝土类型",
    ),
    Field(
        "recycled_aggregate_ratio", "Recycled aggregate",
        "Share of the coarse aggregate that is recycled; blank is unknown",
        role=Role.ATTRIBUTE, symbol="R", quantity=_RATIO, limits=(0, 1),
        spellings="recycled aggregate, recycled coarse aggregate, replacement ratio, "
        "replacement percentage, replacement level, 取代率, 替代率, 再生骨料, 再生粗骨料",
    ),
    Field(
        "load_path", "Load path", "What the load bears on",
        role=Role.ATTRIBUTE, table="loading_conditions", choices=("whole", "concrete", "steel"),
        default="whole", spellings="loaded on, load applied on",
    ),
    Field(
        "length_between", "Length between",
        "What length_mm is measured between; an effective length is between hinges. Blank is "
        "unknown",
        role=Role.ATTRIBUTE, table="loading_conditions", choices=("tube_ends", "hinges"),
    ),
    Field(
        "preloaded", "Preloaded", "The tube carried load before the concrete did",
        role=Role.ATTRIBUTE, table="loading_conditions", is_flag=True, default=False,
        spellings="preload",
    ),
    Field(
        "special_features", "Special features",
        "What else makes a test not ordinary, such as `heated; wrapped`",
        role=Role.ATTRIBUTE,
    ),
    Field(
        "citation", "Citation", "Full reference of the source: authors, title, journal",
        role=Role.RECORD, table="sources", spellings="title, paper title, full reference",
    ),
    Field("doi", "DOI", "DOI of the source", role=Role.RECORD, table="sources"),
    Field(
        "notes", "Notes", "Free text",
        role=Role.RECORD,
        spellings="note, remark, remarks, comment, comments, tags, 备注",
    ),
    Field(
        "evidence", "Evidence",
        "The best behind a test: checked against its paper by a curator, compiled by people, or "
        "extracted by a program",
        role=Role.RECORD, choices=("checked", "compiled", "extracted"), default="compiled",
    ),
    Field(
        "origin", "Origin", "A physical test or a FEM run",
        role=Role.RECORD, choices=("test", "fem"), default="test",
        spellings="data type, data origin, test or FEM, exp or FEM",
    ),
    Field("solver", "Solver", "Program that made a FEM run", role=Role.RUN, table="fem_runs"),
    Field(
        "solver_version", "Solver version", "Version of that program",
        role=Role.RUN, table="fem_runs",
    ),
    Field(
        "elements", "Elements", "Element types and mesh of a FEM run",
        role=Role.RUN, table="fem_runs", spellings="element, element type",
    ),
    Field(
        "concrete_law", "Concrete law", "Concrete model of a FEM run",
        role=Role.RUN, table="fem_runs",
    ),
    Field("steel_law", "Steel law", "Steel model of a FEM run", role=Role.RUN, table="fem_runs"),
    Field(
        "converged", "Converged", "Whether a FEM run reached its peak; if not it has no load",
        role=Role.RUN, table="fem_runs", is_flag=True,
    ),
)
# fmt: on

FIELDS = {field.name: field for field in _DECLARED}


def names_of(*roles: Role) -> tuple[str, ...]:
    return tuple(field.name for field in _DECLARED if field.role in roles)


INPUTS = names_of(Role.INPUT)
RUN_DETAILS = names_of(Role.RUN)
MEASURES = tuple(field.name for field in _DECLARED if field.quantity)
SIDES = ("diameter_mm", "width_mm", "depth_mm")


def inputs_of(section: str) -> list[Field]:
    """Return the fields that describe a column of this section type."""
    fields = (FIELDS[name] for name in INPUTS if name != "section")
    return [field for field in fields if section in field.sections]
