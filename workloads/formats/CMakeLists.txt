target_sources(systolic_workloads PRIVATE
  config_file.cpp
  csv_text.cpp
  ini_file.cpp
  layer_columns.cpp
  layer_list.cpp
  layer_list_writer.cpp
  layer_row.cpp
  shipped_networks.cpp)

set(networks bert-block gpt2-block mobilenet resnet18 resnet50)
list(TRANSFORM networks REPLACE ".+" "${PROJECT_SOURCE_DIR}/networks/\\0.csv")
systolic_embed(systolic_workloads systolic shipped_network_files ${networks})
# A source that is generated here, for a target of another folder, needs a target to make it.
add_custom_target(embed_networks DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/shipped_network_files.cpp)
add_dependencies(systolic_workloads embed_networks)
