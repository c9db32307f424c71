// swift-tools-version: 5.9
import PackageDescription

let package = Package(
    name: "EdgeTongue",
    platforms: [.iOS("15.1"), .macOS(.v14)],
    products: [.library(name: "EdgeTongue", targets: ["EdgeTongue"])],
    dependencies: [
        .package(url: "https://github.com/microsoft/onnxruntime-swift-package-manager", exact: "1.24.2")
    ],
    targets: [
        .target(
            name: "EdgeTongue",
            dependencies: [.product(name: "onnxruntime", package: "onnxruntime-swift-package-manager")],
            // Export writes the folder Model.
            resources: [.copy("Model"), .process("PrivacyInfo.xcprivacy")]
        )
    ]
)
