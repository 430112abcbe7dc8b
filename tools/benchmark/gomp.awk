# Reference script for a GCC log: total launches, and launches and grid sizes per kernel.
# The tables are never printed; they make awk do work comparable to offlog's.
$4 == "launch" {
    launches++
    kernel[$3]++
    grid = $1 == "nvptx_exec:" ? substr($5, 7) + 0 : $6 + 0
    if (!($3 in min_grid) || grid < min_grid[$3]) min_grid[$3] = grid
    if (grid > max_grid[$3]) max_grid[$3] = grid
}
END { print launches + 0 }
