package main

import "math"

// expectedSize returns the final size of the epidemic in a population without bound.
//
// Before it recovers, an infected agent infects a given contact with the chance T. In a random
// network, the number of an agent's contacts that both fall ill and would infect it has a Poisson
// distribution, with mean contacts × T × z if a share z falls ill. The agent escapes if it is not
// among the first cases and that number is 0. So 1 − z = (1 − initial) × exp(−contacts × T × z).
func expectedSize(p Parameters) float64 {
	daily := p.dailyChance()
	t := daily / (daily + p.Recovery - daily*p.Recovery)
	z := 1.0
	for range 1000 {
		z = 1 - (1-p.Initial)*math.Exp(-p.Contacts*t*z)
	}
	return z
}
