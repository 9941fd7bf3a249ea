package index

// A bloomShape is what ClickHouse makes of the false-positive rates down to some limit.
type bloomShape struct {
	rate         float64
	withRate     bool // the limit itself is among them
	bits, hashes int  // for each distinct value
}

// bloomShapes was measured on ClickHouse's files. The first that fits applies.
var bloomShapes = [...]bloomShape{
	{0.283, true, 2, 2}, {0.237, false, 3, 2}, {0.221, true, 19, 13}, {0.155, false, 4, 2},
	{0.147, false, 4, 3}, {0.109, false, 5, 2}, {0.092, false, 5, 3}, {0.0804, false, 6, 2},
	{0.0609, true, 6, 3}, {0.0561, false, 6, 4}, {0.0423, false, 7, 3}, {0.0359, true, 7, 4},
	{0.0347, true, 7, 5}, {0.0306, false, 8, 3}, {0.024, true, 8, 4}, {0.0217, true, 8, 5},
	{0.0216, true, 8, 6}, {0.0166, true, 9, 4}, {0.0141, false, 9, 5}, {0.0133, false, 9, 6},
	{0.0118, false, 10, 4}, {0.00943, false, 10, 5}, {0.00844, false, 10, 6}, {0.00819, false, 10, 7},
	{0.0065, false, 11, 5}, {0.00552, false, 11, 6}, {0.00513, true, 11, 7}, {0.00509, false, 11, 8},
	{0.00459, true, 12, 5}, {0.00371, true, 12, 6}, {0.00329, false, 12, 7}, {0.00314, false, 12, 8},
	{0.00255, true, 13, 6}, {0.00217, true, 13, 7}, {0.00199, true, 13, 8}, {0.00194, true, 13, 9},
	{0.00179, false, 14, 6}, {0.00146, false, 14, 7}, {0.00129, false, 14, 8}, {0.00121, false, 14, 9},
	{0.0012, false, 14, 10}, {0.001, true, 15, 7}, {0.000852, true, 15, 8}, {0.000775, false, 15, 9},
	{0.000744, false, 15, 10}, {0.000702, true, 16, 7}, {0.000574, false, 16, 8}, {0.000505, true, 16, 9},
	{0.00047, false, 16, 10}, {0.000459, false, 16, 11}, {0.000394, false, 17, 8}, {0.000335, true, 17, 9},
	{0.000302, true, 17, 10}, {0.000287, false, 17, 11}, {0.000284, true, 17, 12}, {0.000275, true, 18, 8},
	{0.000226, false, 18, 9}, {0.000198, false, 18, 10}, {0.000183, true, 18, 11}, {0.000176, false, 18, 12},
	{0.000155, false, 19, 9}, {0.000132, true, 19, 10}, {0.000118, false, 19, 11}, {0.000111, true, 19, 12},
}

func shapeOf(rate float64) bloomShape {
	for _, shape := range bloomShapes {
		if rate > shape.rate || rate == shape.rate && shape.withRate {
			return shape
		}
	}
	return bloomShape{bits: 19, hashes: 13}
}
