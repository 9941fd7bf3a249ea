package inference

import "math"

// normalTail returns the chance that a standard normal value exceeds z.
func normalTail(z float64) float64 { return math.Erfc(z/math.Sqrt2) / 2 }

// studentTails returns the chance that a value of Student's distribution lies further from 0 than t.
func studentTails(t, freedom float64) float64 {
	if square := t * t; square < 1 { // where the other argument would round to 1
		return 1 - incompleteBeta(0.5, freedom/2, square/(freedom+square))
	}
	return incompleteBeta(freedom/2, 0.5, freedom/(freedom+t*t))
}

// studentCritical inverts studentTails by bisection.
func studentCritical(chance, freedom float64) float64 {
	low, high := 0.0, 1.0
	for studentTails(high, freedom) > chance && high < 1e150 {
		low, high = high, 2*high
	}
	for range 60 {
		if middle := (low + high) / 2; studentTails(middle, freedom) > chance {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

// incompleteBeta is the regularized incomplete beta function, from its continued fraction (DLMF 8.17.22) by Lentz's method.
func incompleteBeta(a, b, x float64) float64 {
	switch {
	case x <= 0 || x >= 1:
		return min(max(x, 0), 1)
	case x > (a+1)/(a+b+2):
		return 1 - betaFraction(b, a, 1-x)
	}
	return betaFraction(a, b, x)
}

func betaFraction(a, b, x float64) float64 {
	const tiny, mostTerms = 1e-300, 100000
	nonZero := func(x float64) float64 { return math.Copysign(max(math.Abs(x), tiny), x) }
	fraction, c, d := 1.0, 1.0, 0.0
	for i := 1; i < mostTerms; i++ {
		m := float64(i / 2)
		term := m * (b - m) * x / ((a + 2*m - 1) * (a + 2*m))
		if i%2 == 1 {
			term = -(a + m) * (a + b + m) * x / ((a + 2*m) * (a + 2*m + 1))
		}
		c, d = nonZero(1+term/c), 1/nonZero(1+term*d)
		if fraction *= c * d; !(math.Abs(c*d-1) > 1e-15) {
			break
		}
	}
	return math.Exp(a*math.Log(x)+b*math.Log1p(-x)-logBeta(a, b)) / a / fraction
}

// logBeta uses Stirling's series for a large argument, where the difference of two log-gammas would lose its digits.
func logBeta(a, b float64) float64 {
	logGamma := func(x float64) float64 {
		value, _ := math.Lgamma(x)
		return value
	}
	small, large := min(a, b), max(a, b)
	if large < 1000 {
		return logGamma(a) + logGamma(b) - logGamma(a+b)
	}
	rise := (large-0.5)*math.Log1p(small/large) + small*math.Log(a+b) - small + (1/(a+b)-1/large)/12
	return logGamma(small) - rise
}
