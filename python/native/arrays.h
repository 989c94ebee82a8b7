// Between NumPy's arrays and the library's. The Python package has checked each shape before an array gets here.
#pragma once

#include <pybind11/numpy.h>

#include <memory>
#include <span>
#include <vector>

#include "gpu/memory/image.h"

namespace resurface::python {

namespace py = pybind11;

template <class Number>
using Array = py::array_t<Number, py::array::c_style>;

// The numbers in groups, each of which is one Item.
template <class Item, class Number>
std::span<const Item> itemsOf(const Array<Number>& array) {
  return {reinterpret_cast<const Item*>(array.data()), static_cast<size_t>(array.nbytes()) / sizeof(Item)};
}

template <class Number>
Buffer<Number> bufferOf(Device device, const Array<Number>& array) {
  return {device, itemsOf<Number>(array)};
}

template <class Pixel, class Number>
Image<Pixel> imageOf(Device device, const Array<Number>& array) {
  return {static_cast<int>(array.shape(1)), static_cast<int>(array.shape(0)), {device, itemsOf<Pixel>(array)}};
}

// Hands a vector or a host Buffer to NumPy without a copy. Items of several numbers add an axis to the shape.
template <class Number, class Items>
Array<Number> adopt(Items items, std::vector<size_t> shape) {
  using Item = std::remove_pointer_t<decltype(items.data())>;
  if constexpr (!std::is_same_v<Item, Number>) shape.push_back(sizeof(Item) / sizeof(Number));
  auto held = std::make_unique<Items>(std::move(items));
  const py::capsule owner(held.get(), [](void* owned) { delete static_cast<Items*>(owned); });
  return Array<Number>(shape, reinterpret_cast<const Number*>(held.release()->data()), owner);
}

template <class Number, class Items>
Array<Number> adopt(Items items) {
  const size_t count = items.size();
  return adopt<Number>(std::move(items), {count});
}

template <class Number>
Array<Number> adoptImage(Image<Number> image) {
  return adopt<Number>(std::move(image.pixels), {static_cast<size_t>(image.height), static_cast<size_t>(image.width)});
}

}  // namespace resurface::python
