# Draws, for each row of the benchmark's table that has a target, how far it is from it.
set datafile separator tab
set table $rows separator tab
plot ARG1 skip 1 using (strcol(1).": ".strcol(2)):(strcol(8)) with table if (strcol(8) ne "")
unset table

set terminal svg size 900, 90 + 20 * |$rows| font "sans-serif,12" background "white" noenhanced
set title "Measured ratio against its target (right of 1: the target holds)"
set logscale x 2
set xrange [0.125:32]
set yrange [|$rows| - 0.4:-0.6]
set format x "%g"
set ytics scale 0
set grid xtics
set style fill solid noborder
unset key
plot $rows using 2:0:(1):2:($0 - 0.35):($0 + 0.35):($2 >= 1 ? 0x2b7bba : 0xd95f02):ytic(1) \
     with boxxyerror linecolor rgb variable
