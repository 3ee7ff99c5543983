// A reference to something callable, for a parameter that is called before the function returns.
#pragma once

#include <utility>

namespace mic {

template <class Signature>
class Callback;

template <class Result, class... Args>
class Callback<Result(Args...)> {
 public:
  template <class Callable>
  Callback(const Callable& callable)
      : callable_(&callable), call_([](const void* erased, Args... args) {
          return static_cast<Result>((*static_cast<const Callable*>(erased))(std::forward<Args>(args)...));
        }) {}

  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args...);
};

}  // namespace mic
