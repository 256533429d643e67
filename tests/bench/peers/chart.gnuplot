# Reads rows of the benchmark's table that have a target, and draws how far each is from it.
set datafile separator tab
set table $rows separator tab
plot "< cat" using (strcol(1).": ".strcol(2)):(strcol(8)) with table
unset table

set terminal svg size 800, 90 + 20 * |$rows| font "sans-serif,12" background "white" noenhanced
set title "The ratio over its target; right of 1, it holds"
set logscale x 2
set xrange [0.125:128]
set yrange [|$rows| - 0.4:-0.6]
set format x "%g"
set ytics scale 0
set grid xtics
set style fill solid noborder
unset key
plot $rows using 2:0:(1):2:($0 - 0.35):($0 + 0.35):($2 >= 1 ? 0x2b7bba : 0xd95f02):ytic(1) \
     with boxxyerror linecolor rgb variable
