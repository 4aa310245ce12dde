"""The materials of a solid model, as OOFEM's input records."""

import math

from cfstdb.fem.steel import ES_MPA, STEEL_STRAINS, STEEL_STRESSES

CONCRETE_LAW = "Damage plasticity (CDPM2), with the cylinder strength"
STEEL_LAW = "Von Mises with hardening, equation 2"

CONCRETE_POISSON_RATIO = 0.2
STEEL_POISSON_RATIO = 0.3
_BIAXIAL_STRENGTH_RATIO = 1.16
_MEAN_OVER_FCK_MPA = 8
_HIGH_STRENGTH_FCK_MPA = 50
_LEAST_FCK_SHARE = 12 / 20  # fck over the mean strength of C12/15, the table's weakest class
_BILINEAR_OPENING = 4.444  # wf·ft/GF of CDPM2's bilinear softening
# Softening is as OOFEM's defaults have it. Its default hardening past the peak, hp = 0.5, is far
# steeper than the 0.01 that is usual for this model.
_CDPM2_SHAPE = "stype 1 hp 0.01 efc 1e-4 asoft 15"
_FRICTION = 0.6
_OPEN_STIFFNESS_SHARE = 1e-5


def concrete_modulus_mpa(fc_mpa: float) -> float:
    """Return Ec = 4700·√fc, of ACI 318-19 19.2.2.1, for a cylinder strength in MPa."""
    return 4700 * math.sqrt(fc_mpa)


def tensile_strength_mpa(fc_mpa: float) -> float:
    """Return fctm of EN 1992-1-1 Table 3.1, for a measured cylinder strength fcm in MPa."""
    fck_mpa = max(fc_mpa - _MEAN_OVER_FCK_MPA, _LEAST_FCK_SHARE * fc_mpa)
    if fck_mpa <= _HIGH_STRENGTH_FCK_MPA:
        return 0.3 * math.pow(fck_mpa, 2 / 3)
    return 2.12 * math.log(1 + fc_mpa / 10)


def concrete(fc_mpa: float, cell_mm: float) -> str:
    """Return the record of CDPM2 (Grassl et al. 2013) for a cylinder strength and brick size.

    The fracture energy is GF = 0.073·fc^0.18 N/mm (fib Model Code 2010, 5.1.5.2). The yield
    surface has the eccentricity e = (1 + ε)/(2 − ε), where ε = (ft/fb)·(fb² − fc²)/(fc² − ft²)
    and fb is the biaxial strength.
    """
    ft_mpa, fb_mpa = tensile_strength_mpa(fc_mpa), _BIAXIAL_STRENGTH_RATIO * fc_mpa
    epsilon = ft_mpa / fb_mpa * (fb_mpa**2 - fc_mpa**2) / (fc_mpa**2 - ft_mpa**2)
    opening_mm = _BILINEAR_OPENING * 0.073 * fc_mpa**0.18 / ft_mpa
    return (
        f"d 0 talpha 0 E {concrete_modulus_mpa(fc_mpa):.8g} n {CONCRETE_POISSON_RATIO} "
        f"fc {fc_mpa:.8g} ft {ft_mpa:.8g} ecc {(1 + epsilon) / (2 - epsilon):.8g} "
        f"wf {opening_mm:.8g} helem {cell_mm:.8g} {_CDPM2_SHAPE}"
    )


def contact(fc_mpa: float, core_depth_mm: float) -> str:
    """Return the record of Coulomb friction between core and wall, with an overlap penalty.

    The penalty, in MPa/mm, is the stiffness of half the core's depth, so that columns of all sizes
    behave alike. A stiffer one needs many more iterations. An open gap keeps a trace of it.
    """
    penalty = concrete_modulus_mpa(fc_mpa) / (core_depth_mm / 2)
    return f"kn {penalty:.8g} frictcoeff {_FRICTION} stiffcoeff {_OPEN_STIFFNESS_SHARE}"


def steel(fy_mpa: float) -> str:
    """Return the record of von Mises plasticity.

    It holds equation 2 of the 2021 study as stress against plastic strain.
    """
    # OOFEM needs a table that goes on rising beyond any strain that it will meet.
    strains = [*(STEEL_STRAINS - STEEL_STRESSES) * fy_mpa / ES_MPA, 2]
    stresses_mpa = [*STEEL_STRESSES * fy_mpa, STEEL_STRESSES[-1] * fy_mpa + 1]
    return (
        f"d 0 talpha 0 E {ES_MPA:g} n {STEEL_POISSON_RATIO} htype 1 "
        f"h_eps 4 {' '.join(f'{strain:.8g}' for strain in strains)} "
        f"h(eps) 4 {' '.join(f'{stress:.8g}' for stress in stresses_mpa)}"
    )
