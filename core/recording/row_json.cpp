#include "core/recording/row_json.hpp"

#include "core/recording/members.hpp"

namespace bufscope {

Json row_to_json(const Row& row) {
  return std::visit([]<class T>(const T& one) { return Json{{"table", Members<T>::table}, {"row", one}}; }, row);
}

Row row_from_json(const Json& json) {
  const std::string table = json.at("table");
  std::optional<Row> row;
  for_each_table([&]<class T>(const T& /*empty*/) {
    if (table == Members<T>::table) row = json.at("row").get<T>();
  });
  if (!row) refuse("there is no table \"{}\"", table);
  return std::move(*row);
}

Json devices_to_json(const DeviceList& list) { return list; }

DeviceList devices_from_json(const Json& json) { return json.get<DeviceList>(); }

}  // namespace bufscope
