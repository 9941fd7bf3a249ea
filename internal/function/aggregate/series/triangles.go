package series

import (
	"cmp"
	"math"
	"slices"
)

// AppendThinned appends the x and y of at most n points that keep a line's shape (Steinarsson, "Downsampling time series
// for visual representation"): the two ends, and from each bucket between them the point that makes the
// largest triangle with the one before and the mean of the next bucket.
func AppendThinned(dst, xs, ys []float64, n int) []float64 {
	type point struct{ x, y float64 }
	points := make([]point, len(xs))
	for i := range points {
		points[i] = point{xs[i], ys[i]}
	}
	slices.SortStableFunc(points, func(p, q point) int { return cmp.Compare(p.x, q.x) })
	if len(points) > n {
		edge := func(bucket int) int {
			return min(1+int(float64(len(points)-2)/float64(n-2)*float64(bucket)), len(points))
		}
		kept := []point{points[0]}
		for bucket := range max(n-2, 0) {
			var mean point
			next := points[edge(bucket+1):edge(bucket+2)]
			for _, p := range next {
				mean = point{mean.x + p.x, mean.y + p.y}
			}
			mean = point{mean.x / float64(len(next)), mean.y / float64(len(next))}
			last, best, largest := kept[bucket], points[edge(bucket)], 0.0
			for _, p := range points[edge(bucket):edge(bucket+1)] {
				if area := math.Abs((p.x-last.x)*(mean.y-last.y) - (p.y-last.y)*(mean.x-last.x)); area > largest {
					best, largest = p, area
				}
			}
			kept = append(kept, best)
		}
		points = append(kept, points[len(points)-1])[:n]
	}
	for _, p := range points {
		dst = append(dst, p.x, p.y)
	}
	return dst
}
