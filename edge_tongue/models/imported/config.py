"""What an imported model's run records about it."""

from dataclasses import dataclass

from edge_tongue.models.config import Config


@dataclass(frozen=True)
class ImportedConfig(Config):
    file: str = ""
    """The name of the ONNX file, without its folder."""
    size: int = 224

    @property
    def crop_size(self) -> int:
        return self.size
