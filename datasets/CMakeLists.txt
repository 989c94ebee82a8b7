resurface_library(datasets
  SOURCES camera_lists.cpp codecs.cpp colmap_cameras.cpp colmap_reader.cpp colmap_writer.cpp
          dataset.cpp exif.cpp files.cpp photo_file.cpp photo_folder.cpp picture_file.cpp ply.cpp pmvs_set.cpp
          scene.cpp word_reader.cpp
  PUBLIC resurface::geometry
  PRIVATE fmt::fmt opencv PkgConfig::exif)
