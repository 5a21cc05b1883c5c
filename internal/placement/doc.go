// Package placement spreads machines over zones. It knows only zone names and
// counts, so that everything which places machines does so by the same rule and
// two descriptions of one machine cannot disagree.
package placement
