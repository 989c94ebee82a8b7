# libresolv, a part of the C library, encodes base 64.
resurface_library(pipeline
  PUBLIC resurface::datasets resurface::densify resurface::matching
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus resolv)
target_include_directories(resurface_pipeline PUBLIC ${PROJECT_SOURCE_DIR}/include)
resurface_embed(resurface_pipeline libraryScript ${THREE_JS_CORE} ${THREE_JS}/examples/js/controls/OrbitControls.js)
resurface_embed(resurface_pipeline sharedScript report/web/dom.js report/web/visit.js report/web/names.js report/web/table.js
  report/web/scene.js report/web/site_raster.js report/web/survey.js report/web/summary.js)
resurface_embed(resurface_pipeline reportScript report/web/report.js)
resurface_embed(resurface_pipeline sharedStyle report/web/style.css)
