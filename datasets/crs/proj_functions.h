// The functions of PROJ that we call. Only for this folder.
#pragma once

#include <proj.h>
#include <proj_experimental.h>

#include "datasets/io/lazy_library.h"

namespace resurface {

inline constexpr LazyLibrary kProj{RESURFACE_LAZY_PROJ, "a coordinate system"};
RS_LAZY(kProj, proj_as_wkt);
RS_LAZY(kProj, proj_clone);
RS_LAZY(kProj, proj_context_create);
RS_LAZY(kProj, proj_context_destroy);
RS_LAZY(kProj, proj_context_get_database_path);
RS_LAZY(kProj, proj_coord);
RS_LAZY(kProj, proj_coordoperation_get_accuracy);
RS_LAZY(kProj, proj_coordoperation_get_grid_used);
RS_LAZY(kProj, proj_coordoperation_get_grid_used_count);
RS_LAZY(kProj, proj_coordoperation_has_ballpark_transformation);
RS_LAZY(kProj, proj_coordoperation_is_instantiable);
RS_LAZY(kProj, proj_create);
RS_LAZY(kProj, proj_create_operation_factory_context);
RS_LAZY(kProj, proj_create_operations);
RS_LAZY(kProj, proj_crs_get_coordinate_system);
RS_LAZY(kProj, proj_crs_get_sub_crs);
RS_LAZY(kProj, proj_crs_promote_to_3D);
RS_LAZY(kProj, proj_cs_get_axis_info);
RS_LAZY(kProj, proj_destroy);
RS_LAZY(kProj, proj_get_area_of_use);
RS_LAZY(kProj, proj_get_id_auth_name);
RS_LAZY(kProj, proj_get_id_code);
RS_LAZY(kProj, proj_get_name);
RS_LAZY(kProj, proj_get_source_crs);
RS_LAZY(kProj, proj_get_type);
RS_LAZY(kProj, proj_identify);
RS_LAZY(kProj, proj_int_list_destroy);
RS_LAZY(kProj, proj_is_crs);
RS_LAZY(kProj, proj_list_destroy);
RS_LAZY(kProj, proj_list_get);
RS_LAZY(kProj, proj_list_get_count);
RS_LAZY(kProj, proj_log_func);
RS_LAZY(kProj, proj_normalize_for_visualization);
RS_LAZY(kProj, proj_operation_factory_context_destroy);
RS_LAZY(kProj, proj_operation_factory_context_set_area_of_interest);
RS_LAZY(kProj, proj_operation_factory_context_set_grid_availability_use);
RS_LAZY(kProj, proj_operation_factory_context_set_spatial_criterion);
RS_LAZY(kProj, proj_trans);

}  // namespace resurface
