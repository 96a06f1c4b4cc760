"""The balances of a blast furnace's gas. Contents are in volume %."""

from oss_desktop.sdk import Floats

AIR_OXYGEN_PERCENT = 21.0
CO_MJ_NM3 = 12.63
H2_MJ_NM3 = 10.79
COG_MJ_NM3 = 17.5


def calorific_value_mj_nm3(co: Floats, h2: Floats) -> Floats:
    return (CO_MJ_NM3 * co + H2_MJ_NM3 * h2) / 100


def gas_flow_nm3_h(blast_nm3_h: Floats, blast_oxygen: Floats, co: Floats, co2: Floats, h2: Floats) -> Floats:
    """The nitrogen of the blast passes through the furnace unchanged."""
    return blast_nm3_h * (100 - blast_oxygen) / (100 - co - co2 - h2)


def enrichment_nm3_h(bfg_nm3_h: Floats, bfg_mj_nm3: Floats, mixture_mj_nm3: float) -> Floats:
    """The coke oven gas that raises the stoves' fuel to the calorific value of the mixture."""
    return bfg_nm3_h * (mixture_mj_nm3 - bfg_mj_nm3).clip(0) / (COG_MJ_NM3 - mixture_mj_nm3)
