"""Prints what OpenUSD reads from a USDZ file of one mesh, as JSON."""

import json
import sys

from pxr import Usd, UsdGeom, UsdShade

stage = Usd.Stage.Open(sys.argv[1])
(mesh,) = [UsdGeom.Mesh(prim) for prim in Usd.PrimRange(stage.GetDefaultPrim()) if prim.IsA(UsdGeom.Mesh)]
material, _ = UsdShade.MaterialBindingAPI(mesh).ComputeBoundMaterial()
surface = material.ComputeSurfaceSource()[0]
textures = {}
for slot in surface.GetInputs():
    for source in slot.GetConnectedSources()[0]:
        file = source.source.GetInput("file").Get()
        assert file.resolvedPath
        textures[slot.GetBaseName()] = file.path
summary = {
    "metres_per_unit": UsdGeom.GetStageMetersPerUnit(stage),
    "up": UsdGeom.GetStageUpAxis(stage),
    "points": [list(point) for point in mesh.GetPointsAttr().Get()],
    "normals": [list(normal) for normal in mesh.GetNormalsAttr().Get()],
    "st": [list(st) for st in UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st").Get()],
    "counts": list(mesh.GetFaceVertexCountsAttr().Get()),
    "indices": list(mesh.GetFaceVertexIndicesAttr().Get()),
    "textures": textures,
}
print(json.dumps(summary))
