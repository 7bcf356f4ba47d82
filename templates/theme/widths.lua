-- Keeps tables, formulas and long words within the page.

-- On the web, what is too wide for a phone scrolls by itself, and the keyboard can reach it.
if quarto.doc.is_format("html") then
  local SCROLLS = '<%s class="scrolls" tabindex="0" role="group" aria-label="%s">'
  return {
    Table = function(grid)
      for i, column in ipairs(grid.colspecs) do grid.colspecs[i] = { column[1] } end
      for _, body in ipairs(grid.bodies) do body.row_head_columns = 1 end
      return { pandoc.RawBlock("html", SCROLLS:format("div", "Table")), grid, pandoc.RawBlock("html", "</div>") }
    end,
    Math = function(formula)
      if formula.mathtype ~= "DisplayMath" then return end
      return { pandoc.RawInline("html", SCROLLS:format("span", "Formula")), formula, pandoc.RawInline("html", "</span>") }
    end,
  }
end

-- Typst lets a long word run over the next cell or off the paper, so widths are set here, in ems.
local PAGE, PADDING, BREAK = 44, 1.1, "\u{200B}"

local function ems(text)
  local _, wide = text:gsub("[%umw%%@\xE3-\xEF]", "")
  local _, narrow = text:gsub("[ijlft .,]", "")
  return 0.53 * utf8.len(text) + 0.35 * wide - 0.2 * narrow + PADDING
end

local function breaking(longest)
  local function broken(word)
    if utf8.len(word) > longest then return (word:gsub(utf8.charpattern:rep(longest // 2), "%0" .. BREAK)) end
  end
  return function(words)
    words.text = words.text:gsub("[^ \n]+", broken)
    return words
  end
end

-- For each column, the width of its longest word and of its longest cell.
local function needs(grid)
  local least, most = {}, {}
  local function measure(rows)
    for _, row in ipairs(rows) do
      for i, cell in ipairs(row.cells) do
        local text = pandoc.utils.stringify(cell.contents)
        most[i], least[i] = math.max(most[i] or 0, ems(text)), least[i] or PADDING
        for word in text:gsub(BREAK, " "):gmatch("[^ ]+") do least[i] = math.max(least[i], ems(word)) end
      end
    end
  end
  measure(grid.head.rows)
  for _, body in ipairs(grid.bodies) do measure(body.body) end
  return least, most
end

local function sum(numbers)
  local total = 0
  for _, number in ipairs(numbers) do total = total + number end
  return total
end

-- Each column gets its least width, and a share of the rest in step with what it could use.
local function fitted(grid)
  local least, most = needs(grid)
  if sum(least) > 1.15 * PAGE then
    grid = grid:walk({ Str = breaking(18), Code = breaking(18) })
    least, most = needs(grid)
  end
  local room = math.max(sum(least), sum(most) > 1.5 * PAGE and 1.1 * PAGE or PAGE)
  local spare = (room - sum(least)) / math.max(sum(most) - sum(least), 0.01)
  for i, column in ipairs(grid.colspecs) do
    local width = (least[i] + spare * (most[i] - least[i])) / room
    grid.colspecs[i] = { column[1], sum(most) > PAGE and width or nil }
  end
  return { pandoc.RawBlock("typst", ("#fitted(%.1f)["):format(room)), grid, pandoc.RawBlock("typst", "]") }
end

return { Str = breaking(50), Code = breaking(60), CodeBlock = breaking(88), Table = fitted }
