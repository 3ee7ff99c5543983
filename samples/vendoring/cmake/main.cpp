// A C++ program that uses the Miri library settings.mi, and turns its panics into exceptions.
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>

#include "settings.h"

class Settings {
 public:
  explicit Settings(const std::string& text) {
    if (!context_) throw std::bad_alloc();
    settings_Result_Settings_Fault result;
    check(settings_parse(context_.get(), text.data(), text.size(), &result));
    if (result.tag == settings_Result_Settings_Fault_Err) throw std::invalid_argument(result.as.Err.reason.bytes);
    settings_ = result.as.Ok;
  }

  std::string key_at(int position) const {
    settings_String key;
    check(settings_Settings_key_at(context_.get(), settings_, position, &key));
    std::string copy(key.bytes, key.size);
    check(settings_String_free(context_.get(), key));
    return copy;
  }

 private:
  void check(settings_status_t status) const {
    if (status == SETTINGS_OK) return;
    const settings_panic_t* panic = settings_context_panic(context_.get());
    throw std::runtime_error(std::string(panic->file) + ':' + std::to_string(panic->line) + ": " + panic->message);
  }

  // Closing the context frees all that came from it.
  std::unique_ptr<settings_context_t, decltype(&settings_context_close)> context_{settings_context_open(nullptr),
                                                                                  settings_context_close};
  settings_Settings* settings_ = nullptr;
};

int main() {
  try {
    const Settings settings("host = example.org\nport = 8080\n");
    for (int position = 0; position < 3; position++) std::cout << settings.key_at(position) << '\n';
  } catch (const std::exception& failure) {
    std::cout << "caught " << failure.what() << '\n';
  }
}
