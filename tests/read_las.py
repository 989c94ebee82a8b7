"""Prints what laspy reads from a LAS or LAZ file, as JSON. A second argument names a file for x, y, z and class."""

import json
import sys

import laspy
import numpy

las = laspy.read(sys.argv[1])
assert abs(las.header.maxs - las.xyz.max(0)).max() < 1e-6
summary = {
    "count": len(las.points),
    "last": las.xyz[-1].tolist(),
    "colour": [int(las[name][-1]) for name in ("red", "green", "blue")],
    "wkt": "".join(record.string for record in las.vlrs if hasattr(record, "string")),
    "low": las.header.mins.tolist(),
    "high": las.header.maxs.tolist(),
}
if len(sys.argv) > 2:
    numpy.column_stack([las.xyz, las.classification]).tofile(sys.argv[2])
print(json.dumps(summary))
