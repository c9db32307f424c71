"""What people call the columns of a label table, each name as ``text.plain`` gives it."""

from itertools import product


def _names(stems: str, endings: str = "") -> frozenset[str]:
    """Each stem, alone and with each ending."""
    return frozenset(map("".join, product(stems.split(), ["", *endings.split()])))


IMAGE = (
    _names("image img photo picture pic file tongueimage", "s name file filename path filepath id")
    | _names("path fname")
    | _names(
        "文件 图片 图像 照片 舌图 舌象图片 檔案 圖片 圖像 檔",
        "名 名称 名稱 文件名 路径 路徑 编号 編號 id",
    )
    | _names("路径 路徑")
)
IDENTIFIER = _names("id sid name sample sampleid 编号 編號 名称 名稱")
"""These name the photo only if their values turn out to."""

LABEL = (
    _names("label class category constitution diagnosis target tizhi", "s name type label")
    | _names("体质 體質 中医体质 中醫體質", "类型 類型 类别 類別 分类 分類 标签 標籤 名称")
    | _names("标签 標籤 类别 類別 分类 分類 诊断 診斷", "名称 结果")
)

SUBJECT = (
    _names("subject patient person participant case", "id no number code")
    | _names("患者 病人 受试者 受試者 病例", "id 号 號 编号 編號")
    | _names("pid mrn 病历号 病歷號 住院号 门诊号")
)
SUBJECT_NAME = _names("subjectname patientname 姓名 患者姓名 病人姓名")
"""These stand in where there is no ``SUBJECT``."""

SPLIT = _names("split datasplit 划分 劃分 数据集划分")

NOT_SUBJECT = _names(
    "note comment remark description 备注 備註 说明 說明 date time age sex gender", "s"
) | _names("日期 时间 時間 年龄 年齡 性别 性別")
"""Their values repeat, and yet are known not to name a person."""
NOT_LABEL = NOT_SUBJECT | _names("index idx no row unnamed0 序号 序號") | {""}
"""Never taken for the label or an attribute unless asked for."""

KNOWN = IMAGE | IDENTIFIER | LABEL | SUBJECT | SUBJECT_NAME | SPLIT
"""A row that has these is the header."""
