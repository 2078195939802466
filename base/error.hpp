#pragma once

#include <stdexcept>

namespace systolic {

/// Base of every error that the library throws. The message is written for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The input or the request is at fault (exit status 2).
class InputError : public Error {
 public:
  using Error::Error;
};

/// The request is sound but could not be carried out (exit status 1).
class RunError : public Error {
 public:
  using Error::Error;
};

}  // namespace systolic
