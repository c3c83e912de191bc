package kettle_test

import "testing"

func TestRowsAmongTheirNeighbours(t *testing.T) {
	t.Parallel()
	input := grid("g", "k:String|n:Integer", "a|1", "a|2", "b|3", "a|4", "A|5")
	query := fields("aggregate=«next» subject=«n» type=«LEAD» valuefield=«1»", "aggregate=«back» subject=«n» type=«LAG» valuefield=«2»")
	gives(t, "lead and lag", "k,n,next,back a,1,2, a,2,3, b,3,4,1 a,4,5,2 A,5,,3", "g>s", input, step("s", "AnalyticQuery", query))
	gives(t, "within runs", "k,n,next,back a,1,2, a,2,, b,3,, a,4,, A,5,,", "g>s", input,
		step("s", "AnalyticQuery", "<group><field>name=«k»</field></group>"+query))
	gives(t, "changing sequence", "k,n,i a,1,3 a,2,5 b,3,3 a,4,3 A,5,3", "g>s", input,
		step("s", "FieldsChangeSequence", "resultfieldName=«i» start=«3» increment=«2»"+fields("name=«k»")))
	gives(t, "hash set", "k,n a,1 b,3 A,5", "g>s", input, step("s", "UniqueRowsByHashSet", "store_values=«Y»"+fields("name=«k»")))
}
