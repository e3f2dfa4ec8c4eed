find_package(QCustomPlotQt6 REQUIRED)
find_library(QSCINTILLA qscintilla2_qt6 REQUIRED)

file(GLOB_RECURSE ui_sources CONFIGURE_DEPENDS *.cpp *.hpp)
add_library(bufscope_ui STATIC ${ui_sources})
bufscope_compile_by_folder(bufscope_ui)
set_target_properties(bufscope_ui PROPERTIES AUTOMOC ON)
target_compile_definitions(bufscope_ui PRIVATE QCUSTOMPLOT_USE_LIBRARY)
target_link_libraries(bufscope_ui PUBLIC bufscope_core Qt6::Widgets ${QSCINTILLA}
                      PRIVATE bufscope_options Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB bundled LIST_DIRECTORIES false CONFIGURE_DEPENDS ${resources}/examples/* ${resources}/lessons/* ${resources}/icon.png)
qt_add_resources(bufscope_ui resources PREFIX / BASE ${resources} FILES ${bundled})
file(GLOB manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/pictures/*.png)
qt_add_resources(bufscope_ui manual PREFIX /manual BASE ${PROJECT_SOURCE_DIR} FILES ${manual})
