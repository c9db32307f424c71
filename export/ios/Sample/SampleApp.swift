import EdgeTongue
import PhotosUI
import SwiftUI

/// Loaded once for the process.
private let loading = Task { try await TongueModel.load() }

@main
struct SampleApp: App {
    var body: some Scene {
        WindowGroup { TongueView() }
    }
}

struct TongueView: View {
    @State private var item: PhotosPickerItem?
    @State private var text = ""

    var body: some View {
        VStack(alignment: .leading, spacing: 16) {
            PhotosPicker("Choose a photo", selection: $item, matching: .images)
                .buttonStyle(.borderedProminent)
            ScrollView { Text(text).textSelection(.enabled) }
        }
        .padding()
        .task(id: item) {
            text = "Working…"
            let answer = await examine(item)
            // A slow answer is never shown for a later photo.
            if !Task.isCancelled { text = answer }
        }
    }

    private func examine(_ item: PhotosPickerItem?) async -> String {
        do {
            let tongue = try await loading.value
            guard let file = try await item?.loadTransferable(type: Data.self) else {
                return "\(tongue.info.notice)\n\nThe self-test passed. \(tongue.info.note)"
            }
            let result = try await tongue.predict(file)
            return "\(tongue.info.notice)\n\n\(describe(result, info: tongue.info))"
        } catch {
            return error.localizedDescription
        }
    }
}
