package noisyor

// GroupMet is Group for a caller that has no coded.Data, but knows the rows that meet
// each condition. Rows are numbered below rows. met[0] is the leak's, and so holds
// all that are grouped.
func GroupMet(rows int, met [][]int32) *Cells { return group(rows, met) }
