// swift-tools-version: 5.9
// Takes the place of ONNX Runtime's Swift package on Linux, and brings stand-ins for the few calls
// that the kit makes to Apple's frameworks. They prove the kit's own logic, and nothing of Apple's.
import PackageDescription

let modules = ["OnnxRuntimeBindings", "CoreGraphics", "CoreVideo", "ImageIO", "VideoToolbox", "CryptoKit"]

let package = Package(
    name: "onnxruntime-swift-package-manager",
    products: [.library(name: "onnxruntime", targets: modules)],
    targets: [
        .systemLibrary(name: "COnnxRuntime"),
        .target(name: "OnnxRuntimeBindings", dependencies: ["COnnxRuntime"]),
        .target(name: "CoreGraphics"),
        .target(name: "CoreVideo", dependencies: ["CoreGraphics"]),
        .target(name: "ImageIO", dependencies: ["CoreGraphics"]),
        .target(name: "VideoToolbox", dependencies: ["CoreVideo"]),
        .target(name: "CryptoKit"),
    ]
)
