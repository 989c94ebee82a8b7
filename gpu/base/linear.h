// Small vectors and matrices for host and device, with a fixed order of operations.
#pragma once

#include <type_traits>

#include "gpu/base/arithmetic.h"

namespace resurface {

template <class T>
struct Vec2 {
  T x, y;

  RS_SHARED Vec2 operator+(const Vec2& other) const { return {x + other.x, y + other.y}; }
  RS_SHARED Vec2 operator-(const Vec2& other) const { return {x - other.x, y - other.y}; }
  RS_SHARED Vec2 operator*(const T& factor) const { return {x * factor, y * factor}; }

  template <class To>
  [[nodiscard]] RS_SHARED Vec2<To> as() const {
    return {static_cast<To>(x), static_cast<To>(y)};
  }
};

template <class T>
struct Vec3 {
  T x, y, z;

  RS_SHARED Vec3 operator+(const Vec3& other) const { return {x + other.x, y + other.y, z + other.z}; }
  RS_SHARED Vec3 operator-(const Vec3& other) const { return {x - other.x, y - other.y, z - other.z}; }
  RS_SHARED Vec3 operator-() const { return {-x, -y, -z}; }
  RS_SHARED Vec3 operator*(const T& factor) const { return {x * factor, y * factor, z * factor}; }
  RS_SHARED Vec3 operator/(const T& divisor) const { return {x / divisor, y / divisor, z / divisor}; }
  RS_SHARED Vec3& operator+=(const Vec3& other) { return *this = *this + other; }
  RS_SHARED T operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }

  template <class To>
  [[nodiscard]] RS_SHARED Vec3<To> as() const {
    return {static_cast<To>(x), static_cast<To>(y), static_cast<To>(z)};
  }
};

// The two sides may differ, so that one vector meets a vector per SIMD lane.
template <class A, class B>
RS_SHARED auto dot(const Vec3<A>& a, const Vec3<B>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
RS_SHARED T dot(const Vec2<T>& a, const Vec2<T>& b) {
  return a.x * b.x + a.y * b.y;
}

template <class T>
RS_SHARED Vec3<T> cross(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class Vector>
RS_SHARED auto norm(const Vector& v) {
  return std::sqrt(dot(v, v));
}

// The zero vector stays zero.
template <class T>
RS_SHARED Vec3<T> normalized(const Vec3<T>& v) {
  const T length = norm(v);
  return length > 0 ? v / length : v;
}

template <class T>
RS_SHARED T angleBetween(const Vec3<T>& a, const Vec3<T>& b) {
  return angleOf(norm(cross(a, b)), dot(a, b));
}

// Stored as its rows.
template <class T>
struct Mat3 {
  Vec3<T> x, y, z;

  static RS_SHARED Mat3 identity() { return {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}; }

  template <class U>
  RS_SHARED auto operator*(const Vec3<U>& v) const -> Vec3<decltype(dot(x, v))> {
    return {dot(x, v), dot(y, v), dot(z, v)};
  }
  RS_SHARED Mat3 operator*(const Mat3& other) const {
    const Mat3 columns = other.transposed();
    return {columns * x, columns * y, columns * z};
  }
  RS_SHARED Mat3 operator*(const T& factor) const { return {x * factor, y * factor, z * factor}; }
  RS_SHARED Mat3 operator+(const Mat3& other) const { return {x + other.x, y + other.y, z + other.z}; }
  RS_SHARED Mat3 operator-(const Mat3& other) const { return {x - other.x, y - other.y, z - other.z}; }

  [[nodiscard]] RS_SHARED Mat3 transposed() const { return {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}; }
  [[nodiscard]] RS_SHARED T trace() const { return x.x + y.y + z.z; }
  [[nodiscard]] RS_SHARED T determinant() const { return dot(x, cross(y, z)); }
  [[nodiscard]] RS_SHARED Mat3 cofactors() const { return {cross(y, z), cross(z, x), cross(x, y)}; }
  [[nodiscard]] RS_SHARED Mat3 inverse() const { return cofactors().transposed() * (1 / determinant()); }

  template <class To>
  [[nodiscard]] RS_SHARED Mat3<To> as() const {
    return {x.template as<To>(), y.template as<To>(), z.template as<To>()};
  }
};

template <class T>
RS_SHARED Mat3<T> outer(const Vec3<T>& a, const Vec3<T>& b) {
  return {b * a.x, b * a.y, b * a.z};
}

// crossMatrix(a) * b is cross(a, b).
template <class T>
RS_SHARED Mat3<T> crossMatrix(const Vec3<T>& a) {
  return {{0, -a.z, a.y}, {a.z, 0, -a.x}, {-a.y, a.x, 0}};
}

template <class T>
RS_SHARED Vec3<T> homogeneous(const Vec2<T>& point) {
  return {point.x, point.y, T{} + 1};
}

using Vec2f = Vec2<float>;
using Vec2d = Vec2<double>;
using Vec3i = Vec3<int>;
using Vec3f = Vec3<float>;
using Vec3d = Vec3<double>;
using Mat3f = Mat3<float>;
using Mat3d = Mat3<double>;

}  // namespace resurface
