import type { InferenceSession, Tensor, env } from "onnxruntime-common";

/** What `import * as ort` gives for onnxruntime-web or onnxruntime-node. */
export interface Runtime {
  InferenceSession: typeof InferenceSession;
  Tensor: typeof Tensor;
  env: typeof env;
}

/** Opens a file by its path in the bundle, as `fetch` does. */
export type Open = (name: string) => Promise<Response>;

/** Upright sRGB, row by row, three bytes a pixel or four. What is transparent counts as black. */
export interface Pixels {
  data: Uint8Array | Uint8ClampedArray;
  width: number;
  height: number;
}

/** A photo that can be decoded at a reduced scale. */
export interface Photo {
  /** Of the upright photo at full scale. */
  width: number;
  height: number;
  /** The pixels, perhaps reduced, but never to a short side under `shortSide`. */
  decode(shortSide: number): Pixels | Promise<Pixels>;
}

/** What a browser can draw. Its current frame is read during the call that takes it. */
export type Drawable =
  | HTMLVideoElement
  | VideoFrame
  | ImageBitmap
  | HTMLImageElement
  | HTMLCanvasElement
  | OffscreenCanvas;

export type Status = "ok" | "no_tongue" | "poor_quality" | "error";
export type Box = [x0: number, y0: number, x1: number, y1: number];
export type Languages = { en: string; zh: string };

export interface TaskAnswer {
  /** The likeliest class. If `sure` is false, show "not sure" and the likeliest classes instead. */
  label: string;
  probabilities: Record<string, number>;
  /** Whether the answer can be relied on. Null for a bundle of release 0.2.0 or earlier. */
  sure: boolean | null;
}

/**
 * The fields of `edge-tongue predict --json`, and `advice`. `label`, `probabilities`, `sure` and
 * `attributes` are those of the first task.
 */
export interface Prediction {
  status: Status;
  /** Null unless the status is `ok`. */
  label: string | null;
  probabilities: Record<string, number>;
  sure: boolean | null;
  /** By name. Empty unless the status is `ok`. `info.tasks` has their order. */
  tasks: Record<string, TaskAnswer>;
  /** They explain the score, and are not separate findings. */
  attributes: Record<string, number>;
  /** In the upright photo's pixels at full scale. Null if no tongue was found. */
  box: Box | null;
  /** The advice in English, and the model's note. */
  message: string;
  /** What to do about a status other than `ok`. */
  advice: Languages;
}

/** The probability of tongue in `size` rows of `size` cells, which cover `window`. */
export interface Mask {
  values: Float32Array;
  size: number;
  /** In the frame's pixels. It may reach past the frame. */
  window: Box;
}

/** Its probabilities are the mean over the good frames of this tongue. */
export interface FramePrediction extends Prediction {
  /** Whether three good frames have agreed. The answer then stays until the tongue is lost. */
  steady: boolean;
  /** Null if no tongue was found, or if the model has no locator. */
  mask: Mask | null;
}

/** Follows one tongue. It starts again when the tongue is lost, or another one appears. */
export interface Stream {
  /**
   * Answers for the next frame. Gives null, and drops the frame, while the last one is still being
   * worked on, if `reset` is called meanwhile, or if a video has no frame yet.
   */
  push(frame: Pixels | Drawable): Promise<FramePrediction | null>;
  /** Forgets the frames so far. */
  reset(): void;
}

/** model.json. */
export interface ModelInfo {
  format_version: number;
  file: string;
  target: string;
  model: string;
  precision: string;
  labels: string[];
  attributes: string[];
  tasks: { name: string; labels: string[]; attributes: string[] }[];
  /** The Chinese for those names of tasks, classes and attributes that the run gave one. */
  chinese: Record<string, string>;
  /** What the model was trained for: any camera, or a fixed one in its own light. */
  camera: "any" | "fixed";
  /** 0 if the model has no stream. */
  state_size: number;
  statuses: { code: number; status: Status; message: Languages }[];
  decode_size: number;
  crop_size: number;
  /** `synthetic demo` for a model trained on drawn tongues. Show it with every result. */
  note: string;
  notice: string;
}

/** The keys of `edge-tongue benchmark --json`. An app has no FP32 reference, so no speed-up. */
export interface Benchmark {
  target: string;
  model: string;
  precision: string;
  note: string;
  hardware: string;
  threads: number;
  runs: number;
  speedup: null;
  timings: {
    name: string;
    role: "whole";
    precision: string;
    engine: string;
    latency_ms: { p50: number; p90: number; p99: number; samples: number[] };
    size_mb: number;
    load_ms: number;
    peak_memory_mb: number | null;
    gpu_ms: null;
    gpu_memory_mb: null;
  }[];
  parity: Record<string, never>;
  unreadable: string[];
  failed: string[];
  power_mode: null;
  bundle: string;
}

export interface EdgeTongue {
  readonly info: ModelInfo;
  /** Calls may overlap: they take turns. */
  predict(photo: Pixels | Photo): Promise<Prediction>;
  /** A new stream, for the frames of one camera. Throws for a bundle that has none. */
  stream(): Stream;
  /** Gives the number of vectors, or rejects at the first whose answer is not export's. */
  selfTest(): Promise<number>;
  /** Times pixels to answer, after warm-up. */
  benchmark(options?: { runs?: number; hardware?: string }): Promise<Benchmark>;
  close(): Promise<void>;
}

export interface Options {
  /** Check every file against the bundle's manifest.json. Set it for a bundle that is downloaded. */
  verify?: boolean;
  /** 1 by default. In a browser, more need a cross-origin isolated page. */
  threads?: number;
  /** Passed on to ONNX Runtime, to choose an execution provider for example. */
  session?: InferenceSession.SessionOptions;
}

/** Loads the model and runs the self-test. Do it once. */
export function load(ort: Runtime, open: Open, options?: Options): Promise<EdgeTongue>;
