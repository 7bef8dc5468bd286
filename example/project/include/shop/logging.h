#pragma once
#include <chrono>
#include <iostream>
#include <sstream>

enum class Severity { debug, info, warning, error };

// Collects one line, and writes it with the time when it goes out of scope.
class LogLine {
public:
    explicit LogLine(Severity severity) : severity_(severity) {}
    ~LogLine() {
        auto now = std::chrono::system_clock::now().time_since_epoch().count();
        (severity_ >= Severity::warning ? std::cerr : std::cout) << now << ' ' << text_.str() << '\n';
    }
    template <class T> LogLine& operator<<(const T& value) {
        text_ << value;
        return *this;
    }

private:
    Severity severity_;
    std::ostringstream text_;
};
