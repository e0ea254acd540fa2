#include "cli/html.hpp"

#include <fmt/core.h>

#include "model/text.hpp"

namespace weft::cli {
namespace {

constexpr std::string_view style = R"(
body { font: 15px/1.4 system-ui, sans-serif; color: #222; background: #fff; max-width: 1160px; margin: 20px auto; padding: 0 16px }
h1 { font-size: 22px; margin: 0 } h2 { font-size: 16px; margin: 18px 0 2px } p { margin: 4px 0 8px }
.note { color: #666; font-size: 13px } .verdict { background: #eef5fa; border-left: 4px solid #0072b2; padding: 8px 12px }
.row { display: grid; grid-template-columns: repeat(auto-fit, minmax(320px, 1fr)); gap: 0 24px }
.figures { display: flex; flex-wrap: wrap; gap: 4px 32px; margin: 10px 0 } .figures b { display: block; font-size: 20px }
.bar { display: flex; height: 28px; margin: 8px 0 } .key { white-space: nowrap; margin-right: 14px; display: inline-block }
.key i { display: inline-block; width: 11px; height: 11px; margin-right: 5px }
table { border-collapse: collapse; width: 100% } th, td { text-align: right; padding: 1px 8px } th:first-child { text-align: left }
svg { width: 100%; font-size: 13px } .timeline svg { font-size: 9px } code { overflow-wrap: anywhere; font-size: 13px }
)";

}  // namespace

std::string escaped(std::string_view words) {
  std::string safe;
  for (const char letter : printable(words)) {
    safe += std::string_view("<>&\"'").find(letter) == std::string_view::npos
                ? std::string(1, letter)
                : fmt::format("&#{};", int{letter});
  }
  return safe;
}

std::string section(std::string_view title, std::string_view note, std::string_view content,
                    std::string_view name) {
  return fmt::format(R"(<section class="{}"><h2>{}</h2><p class="note">{}</p>{}</section>)", name, title,
                     note, content);
}

std::string html_page(std::string_view title, std::string_view body) {
  return fmt::format(
      R"(<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">)"
      "<title>{0}</title><style>{1}</style><h1>{0}</h1>{2}</html>\n",
      escaped(title), style, body);
}

}  // namespace weft::cli
