resurface_library(pipeline
  SOURCES advice.cpp archive.cpp camera_stages.cpp cmvs.cpp config.cpp console.cpp cut_tools.cpp dense_stages.cpp
          decoded_photos.cpp diagnosis.cpp failure.cpp file_lock.cpp image_tools.cpp ingest.cpp input_digests.cpp
          photo_spill.cpp lenses.cpp memory_budget.cpp output_folder.cpp
          overwrite.cpp pmvs2.cpp preview.cpp report.cpp report_page.cpp run.cpp run_folder.cpp runner.cpp stage.cpp stage_files.cpp stages.cpp
          video_frames.cpp vote_input.cpp vote_tool.cpp
          cluster/cluster.cpp cluster/job.cpp cluster/local.cpp cluster/slurm.cpp
          export/camera_set.cpp export/cameras.cpp export/depths.cpp export/export.cpp export/staging.cpp export/surfaces.cpp
          inspect/debug_files.cpp inspect/inspection.cpp inspect/mask_editor.cpp inspect/pictures.cpp
  PUBLIC resurface::datasets resurface::densify resurface::matching
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus PkgConfig::crypto)
resurface_embed(resurface_pipeline libraryScript ${THREE_JS}/three.min.js
  ${THREE_JS}/examples/js/controls/OrbitControls.js)
resurface_embed(resurface_pipeline sharedScript web/dom.js web/scene.js web/summary.js)
resurface_embed(resurface_pipeline reportScript web/report.js)
resurface_embed(resurface_pipeline sharedStyle web/style.css)
