"""The nine constitutions of traditional Chinese medicine: their names and tongue signs."""

import re

from edge_tongue.runtime.text import plain

ATTRIBUTES = (
    *("pale-red", "pale", "red", "dark", "red tip and sides"),
    *("plump", "tender", "tooth marks", "stasis spots"),
    *("thin coating", "white coating", "yellow coating", "greasy coating", "dry"),
    "others",
)

# The RWA paper's own table is not available. This one is reconstructed from the standard
# ZYYXH/T157-2009, with tooth marks for Yang-deficiency and plump for Phlegm-dampness from
# GB/T 46939-2025. Both give Gentleness and Qi-depression the same signs, so "red tip and sides"
# is added from common practice.
SIGNS: dict[str, tuple[str, ...]] = {
    "Gentleness": ("pale-red", "thin coating", "white coating"),
    "Qi-deficiency": ("pale-red", "tooth marks"),
    "Yang-deficiency": ("pale", "plump", "tender", "tooth marks"),
    "Yin-deficiency": ("red", "dry"),
    "Phlegm-dampness": ("plump", "greasy coating"),
    "Damp-heat": ("red", "yellow coating", "greasy coating"),
    "Blood-stasis": ("dark", "stasis spots"),
    "Qi-depression": ("red tip and sides", "thin coating", "white coating"),
    "Special-diathesis": ("others",),
}
CLASSES = tuple(SIGNS)

# Numbers are left out because their order differs from source to source, and 血虚 (blood
# deficiency) because it is none of the nine.
OTHER_NAMES: dict[str, tuple[str, ...]] = {
    "Gentleness": ("平和", "pinghe", "balanced", "neutral"),
    "Qi-deficiency": ("气虚", "氣虛", "qixu"),
    "Yang-deficiency": ("阳虚", "陽虛", "yangxu"),
    "Yin-deficiency": ("阴虚", "陰虛", "yinxu"),
    "Phlegm-dampness": ("痰湿", "痰濕", "tanshi", "phlegm-damp"),
    "Damp-heat": ("湿热", "濕熱", "shire", "dampness-heat"),
    "Blood-stasis": ("血瘀", "瘀血", "xueyu", "yuxue"),
    "Qi-depression": ("气郁", "氣鬱", "qiyu", "qi-stagnation"),
    "Special-diathesis": ("特禀", "特稟", "tebing", "inherited special"),
}

_SIGNS_IN_CHINESE = "淡红 淡白 红 紫暗 舌尖边红 胖大 嫩 齿痕 瘀斑 薄苔 白苔 黄苔 腻苔 少津 其他"
CHINESE = {name: f"{others[0]}质" for name, others in OTHER_NAMES.items()}
CHINESE |= zip(ATTRIBUTES, _SIGNS_IN_CHINESE.split(), strict=True)
SPELLINGS = {plain(other): name for name in CLASSES for other in (name, *OTHER_NAMES[name])}
_WORD_FOR_CONSTITUTION = re.compile(r"([体體]?[质質]|(ti)?zhi|constitution)$")
_TONE_MARKS = str.maketrans("āáǎàēéěèīíǐìōóǒòūúǔù", "aaaaeeeeiiiioooouuuu")


def constitution(label: str) -> str | None:
    """The English name of the constitution that a label spells, or None."""
    return SPELLINGS.get(_WORD_FOR_CONSTITUTION.sub("", plain(label).translate(_TONE_MARKS)))
