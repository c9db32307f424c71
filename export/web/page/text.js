// Every word of the page, and the choice of language. The retake advice and the Chinese names of
// classes come with the model.

export const TEXT = {
  en: {
    otherLanguage: "中文",
    notice: "For research only. This is not a medical device, and it gives no diagnosis.",
    synthetic: "synthetic demo",
    update: "A new version is ready. Tap to load it.",
    hint: "Face a window, put your tongue well out, and fill the outline.",
    holdStill: "Hold still.",
    steady: "Good. Take the photo now.",
    flip: "Switch camera",
    camera: "Use the camera",
    shutter: "Take the photo",
    close: "Close the camera",
    choose: "Choose a photo",
    retry: "Try again",
    downloading: (done, total) => `Downloading the model: ${done} of ${total} MB`,
    starting: "Starting the model…",
    ready: "Ready. Photos stay on this device.",
    working: "Working…",
    downloadFailed:
      "The download stopped. The connection may be down, or the site may be in the middle of an update. Try again: it goes on from where it stopped.",
    selfTestFailed:
      "The self-test failed: this browser computes wrong answers, so none are shown. Use another browser.",
    cannotRun: "The model cannot run in this browser. Update the browser, or use another one.",
    photoFailed: "This photo could not be processed. It may be too large for this device. Use a smaller one.",
    liveFailed: "Live advice has stopped. You can still take the photo.",
    cameraDenied: "The camera is not allowed. Allow it in the browser's settings, or choose a photo.",
    cameraNeedsHttps: "Browsers give the camera only to pages with an https address. Choose a photo instead.",
    noCamera: "No camera was found. Connect one, or choose a photo.",
    cameraBusy: "The camera did not start. Close other apps that use it and try again, or choose a photo.",
    cameraEnded: "The camera has stopped. Start it again, or choose a photo.",
    switchFailed: "The other camera did not start, so this one stays in use.",
    notSure: "Not sure",
    or: " or ",
    unsure: "“Not sure” means that no answer can be relied on. Another photo in daylight may help.",
    probabilities: "Probabilities",
    attributes: "Attributes",
    attributesNote: "They explain the score. They are not separate findings.",
    device: "On this device",
    automatic: "Take the photo automatically",
    selfTested: "The self-test passed.",
    offline: "The page works offline.",
    online: "The page is not saved for use offline. To save it, open it over https with free storage.",
    detail: "Technical detail:",
    benchmark: "Time the model",
    timing: (p50, p90) => `A photo takes ${p50} ms (median). 90% of the runs took at most ${p90} ms.`,
    timingFailed: "The model could not be timed. Reload the page and try again.",
    timingFile: "Save the timings as a JSON file",
  },
  zh: {
    otherLanguage: "English",
    notice: "仅供研究使用。本工具不是医疗器械，不提供诊断。",
    synthetic: "合成演示\nsynthetic demo",
    update: "新版本已就绪，点按加载。",
    hint: "面向窗户，充分伸出舌头，并填满轮廓。",
    holdStill: "请保持不动。",
    steady: "很好，现在可以拍照。",
    flip: "切换摄像头",
    camera: "使用摄像头",
    shutter: "拍照",
    close: "关闭摄像头",
    choose: "选择照片",
    retry: "重试",
    downloading: (done, total) => `正在下载模型：${done} / ${total} MB`,
    starting: "正在启动模型…",
    ready: "已就绪。照片不会离开本设备。",
    working: "正在处理…",
    downloadFailed: "下载已中断。可能是网络断开，或网站正在更新。请重试，下载会从中断处继续。",
    selfTestFailed: "自检未通过：此浏览器的计算结果有误，因此不显示任何结果。请换用其他浏览器。",
    cannotRun: "模型无法在此浏览器中运行。请更新浏览器，或换用其他浏览器。",
    photoFailed: "无法处理这张照片，它对本设备来说可能太大。请改用较小的照片。",
    liveFailed: "实时提示已停止，仍可手动拍照。",
    cameraDenied: "未获得摄像头权限。请在浏览器设置中允许使用，或选择照片。",
    cameraNeedsHttps: "浏览器只允许 https 地址的页面使用摄像头。请改为选择照片。",
    noCamera: "未找到摄像头。请连接摄像头，或选择照片。",
    cameraBusy: "摄像头未能启动。请关闭正在使用它的其他应用后重试，或选择照片。",
    cameraEnded: "摄像头已停止。请重新启动，或选择照片。",
    switchFailed: "另一个摄像头未能启动，继续使用当前摄像头。",
    notSure: "不确定",
    or: " 或 ",
    unsure: "“不确定”表示没有可靠的结果。在日光下重拍一张可能会有帮助。",
    probabilities: "概率",
    attributes: "属性",
    attributesNote: "属性用于解释得分，并非独立的检查结果。",
    device: "本设备",
    automatic: "自动拍照",
    selfTested: "自检通过。",
    offline: "本页面可离线使用。",
    online: "本页面未保存供离线使用。如需保存，请通过 https 打开，并留出足够的存储空间。",
    detail: "技术细节（英文）：",
    benchmark: "测量模型耗时",
    timing: (p50, p90) => `每张照片耗时 ${p50} 毫秒（中位数），90% 的运行不超过 ${p90} 毫秒。`,
    timingFailed: "未能测量模型耗时。请刷新页面后重试。",
    timingFile: "将测量结果保存为 JSON 文件",
  },
};

/** A text in the form of the model's advice, so that it follows a change of language. */
export const inBoth = (key) => ({ en: TEXT.en[key], zh: TEXT.zh[key] });

const CHOICE = "edge-tongue language";

export function firstLanguage() {
  let chosen = null;
  try {
    chosen = localStorage.getItem(CHOICE);
  } catch {} // a browser may forbid all storage
  return (chosen ?? navigator.language).startsWith("zh") ? "zh" : "en";
}

export function rememberLanguage(language) {
  try {
    localStorage.setItem(CHOICE, language);
  } catch {} // the choice then lasts for this visit
}
