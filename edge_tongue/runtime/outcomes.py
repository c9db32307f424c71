"""The status codes that graphs give, and what a user is told for each."""

from __future__ import annotations

from enum import IntEnum

NOTICE = "For research only. This is not a medical device, and it gives no diagnosis."
SYNTHETIC = "synthetic demo"


def labelled(note: str) -> str:
    """A model's note, as it is appended to a line of text."""
    return f" [{note}]" if note else ""


class Outcome(IntEnum):
    """The values are stored in graphs, so they never change."""

    OK = 0
    NO_TONGUE = 1
    TOO_SMALL = 2
    BLURRED = 3
    TOO_DARK = 4
    OVEREXPOSED = 5
    GREYSCALE = 6
    UNFAMILIAR = 7
    INCOMPLETE = 8
    NOT_UPRIGHT = 9
    SEVERAL_TONGUES = 10
    SWAPPED_CHANNELS = 11
    SIDEWAYS = 12
    NOISY = 13

    @property
    def status(self) -> str:
        """``ok``, ``no_tongue`` or ``poor_quality``."""
        return self.name.lower() if self <= Outcome.NO_TONGUE else "poor_quality"

    @property
    def advice(self) -> dict[str, str]:
        """How to retake the photo, by language."""
        return dict(zip(("en", "zh"), _ADVICE[self]))


_ADVICE = {
    Outcome.OK: ("", ""),
    Outcome.UNFAMILIAR: (
        "The picture is unlike the model's training photos. Retake it as those were taken.",
        "这张图片与模型的训练照片差别太大。请按训练照片的方式重拍。",
    ),
    Outcome.NO_TONGUE: (
        "No tongue was found. Face the camera, put the tongue well out, and retake the photo.",
        "未找到舌头。请正对镜头，充分伸出舌头后重拍。",
    ),
    Outcome.TOO_SMALL: (
        "The tongue is too small in the photo. Move closer and retake it.",
        "照片中的舌头太小。请靠近后重拍。",
    ),
    Outcome.BLURRED: (
        "The tongue is blurred. Hold still, focus on the tongue, and retake the photo.",
        "舌头模糊。请保持稳定，对舌头对焦后重拍。",
    ),
    Outcome.TOO_DARK: (
        "The tongue is too dark. Face a window or a white lamp, and retake the photo.",
        "舌头太暗。请面向窗户或白色灯光后重拍。",
    ),
    Outcome.OVEREXPOSED: (
        "The tongue is too bright. Turn off the flash, avoid direct light, and retake the photo.",
        "舌头过亮。请关闭闪光灯，避开直射光后重拍。",
    ),
    Outcome.GREYSCALE: (
        "The photo is greyscale, and colour is the evidence. Retake it in colour, with no filter.",
        "照片是灰度的，而颜色是判断依据。请关闭滤镜，用彩色重拍。",
    ),
    Outcome.INCOMPLETE: (
        "Part of the tongue is outside the photo. Show the whole tongue, and retake the photo.",
        "舌头有一部分在画面之外。请让整个舌头进入画面后重拍。",
    ),
    Outcome.NOT_UPRIGHT: (
        "The photo is upside down or on its side. Hold the camera upright, and retake it.",
        "照片是倒置或横置的。请摆正相机后重拍。",
    ),
    Outcome.SEVERAL_TONGUES: (
        "The photo shows more than one tongue. Photograph one person at a time.",
        "照片中不止一条舌头。请每次只拍一个人。",
    ),
    Outcome.SWAPPED_CHANNELS: (
        "The skin is blue, as if red and blue were swapped. Convert a BGR frame to RGB. "
        "Otherwise retake the photo in white light.",
        "皮肤呈蓝色，红蓝通道可能被互换。如果是 BGR 图像，请先转换为 RGB；否则请在白光下重拍。",
    ),
    Outcome.SIDEWAYS: (
        "The tongue points sideways. Face the camera, put the tongue straight out, and retake "
        "the photo.",
        "舌头偏向一侧。请正对镜头，将舌头伸直后重拍。",
    ),
    Outcome.NOISY: (
        "The photo is too noisy. Face a window or a white lamp, and retake it.",
        "照片噪点过多。请面向窗户或白色灯光后重拍。",
    ),
}
