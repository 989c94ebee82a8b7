"""Prints what laspy reads from a LAS file, as JSON."""

import json
import sys

import laspy

las = laspy.read(sys.argv[1])
assert abs(las.header.maxs - las.xyz.max(0)).max() < 1e-6
summary = {
    "count": len(las.points),
    "last": las.xyz[-1].tolist(),
    "colour": [int(las[name][-1]) for name in ("red", "green", "blue")],
    "wkt": "".join(record.string for record in las.vlrs),
}
print(json.dumps(summary))
