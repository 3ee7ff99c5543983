// Evaluates postfix programs, some of them faulty: options, results, a stack and matching on strings.
#include <charconv>
#include <cstdint>
#include <iostream>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

constexpr int kPrograms = 5000;
constexpr int kRounds = 120;

struct Random {
  int64_t state;
  int64_t below(int64_t bound) {
    state = state * 48271 % 2147483647;
    return state % bound;
  }
};

struct Fault {
  enum { kUnderflow, kDivisionByZero, kUnknown } kind;
  std::string_view word;
};

using Result = std::variant<int64_t, Fault>;

static std::vector<std::string> make_program(Random& random) {
  const char* operators[] = {"add", "sub", "mul", "div"};
  std::vector<std::string> tokens;
  for (int i = 0, depth = 0; i < 30; i++) {
    if (random.below(200) == 0) {
      tokens.push_back(depth > 1 ? "nop" : "add");
    } else if (depth < 2 || random.below(2) == 0) {
      tokens.push_back(std::to_string(random.below(1000)));
      depth++;
    } else {
      tokens.push_back(operators[random.below(4)]);
      depth--;
    }
  }
  return tokens;
}

static std::optional<int64_t> to_int(std::string_view text) {
  int64_t value;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

static Result take(std::vector<int64_t>& stack) {
  if (stack.empty()) return Fault{Fault::kUnderflow};
  const int64_t value = stack.back();
  stack.pop_back();
  return value;
}

static Result apply(std::string_view name, int64_t a, int64_t b) {
  if (name == "add") return a + b;
  if (name == "sub") return a - b;
  if (name == "mul") return a * b % 10007;
  if (name == "div") return b == 0 ? Result(Fault{Fault::kDivisionByZero}) : a / b;
  return Fault{Fault::kUnknown, name};
}

static Result evaluate(const std::vector<std::string>& tokens) {
  std::vector<int64_t> stack;
  for (const std::string& token : tokens) {
    if (const auto number = to_int(token)) {
      stack.push_back(*number);
      continue;
    }
    const Result b = take(stack);
    if (std::holds_alternative<Fault>(b)) return b;
    const Result a = take(stack);
    if (std::holds_alternative<Fault>(a)) return a;
    const Result value = apply(token, std::get<int64_t>(a), std::get<int64_t>(b));
    if (std::holds_alternative<Fault>(value)) return value;
    stack.push_back(std::get<int64_t>(value));
  }
  return take(stack);
}

int main() {
  Random random{16};
  std::vector<std::vector<std::string>> programs;
  for (int i = 0; i < kPrograms; i++) programs.push_back(make_program(random));
  int64_t total = 0, faults = 0;
  for (int round = 0; round < kRounds; round++) {
    for (const auto& program : programs) {
      const Result result = evaluate(program);
      if (const Fault* fault = std::get_if<Fault>(&result)) {
        faults += fault->kind == Fault::kUnknown ? fault->word.size() : 1;
      } else {
        total += std::get<int64_t>(result);
      }
    }
  }
  std::cout << "total " << total << ", faults " << faults << '\n';
}
