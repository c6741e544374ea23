"""How trimesh is given the buffers, materials and textures that a file names."""

from collections.abc import Mapping

from trimesh.resolvers import FilePathResolver

from .data_folder import DataFolder


class FolderResolver(FilePathResolver):
    def __init__(self, folder: DataFolder, in_memory: Mapping[str, bytes] | None = None) -> None:
        super().__init__(str(folder.anchor))
        self._folder, self._in_memory = folder, in_memory or {}

    def get(self, name: str) -> bytes:
        return self._in_memory[name] if name in self._in_memory else self._folder.read(name)
