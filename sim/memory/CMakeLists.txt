target_sources(systolic_sim PRIVATE
  demand.cpp memory_clock.cpp memory_model.cpp memory_system.cpp stage_plan.cpp stages.cpp)
