resurface_library(datasets
  SOURCES camera_lists.cpp camera_writers.cpp child_process.cpp codecs.cpp colmap_cameras.cpp colmap_lens_fit.cpp
          colmap_reader.cpp colmap_writer.cpp
          colour_space.cpp companion_name.cpp dataset.cpp exif.cpp file_digest.cpp files.cpp glb.cpp heif.cpp jpeg.cpp las.cpp
          manifest.cpp mask_file.cpp obj_stl.cpp pcd_reader.cpp photo_file.cpp photo_folder.cpp photo_metadata.cpp
          picture_file.cpp ply.cpp ply_reader.cpp pmvs_options.cpp pmvs_outputs.cpp pmvs_set.cpp point_table.cpp
          point_table_writer.cpp raw.cpp scene.cpp site.cpp text_table_reader.cpp tiff_tags.cpp video.cpp word_reader.cpp
  PUBLIC resurface::geometry
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json opencv PkgConfig::geographiclib PkgConfig::lzf PkgConfig::heif
          PkgConfig::jpeg PkgConfig::lcms PkgConfig::raw PkgConfig::tinygltf PkgConfig::zlib)
