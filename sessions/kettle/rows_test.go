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

func TestRowsByTheirPositions(t *testing.T) {
	t.Parallel()
	input := grid("g", "k:String|n:Integer", "007|1", "b|", "c|3", "d|4", "e|5")
	gives(t, "sample", "k,n,line 007,1,1 c,3,3 d,4,4", "g>s", input, step("s", "SampleRows", "linesrange=«3..4,1, 5» linenumfield=«line»"))
	gives(t, "no sample", "k,n", "g>s", input, step("s", "SampleRows", ""))
	gives(t, "flattened", "k,n,m b,1, d,3,4 e,5,", "g>s", input, step("s", "Flattener", "field_name=«n»"+fields("name=«n»", "name=«m»")))
	gives(t, "flattened text", "n,a,b,c 3,007,b,c 5,d,e,", "g>s", input,
		step("s", "Flatterner", "field_name=«k»"+fields("name=«a»", "name=«b»", "name=«c»")))
	gives(t, "last", "k,n,last 007,1,N b,,N c,3,N d,4,N e,5,Y", "g>s", input, step("s", "DetectLastRow", "resultfieldname=«last»"))
	gives(t, "blocked", "k,n e,5", "g>s", input, step("s", "BlockingStep", "pass_all_rows=«N»"))
	gives(t, "not empty", "k,n", "g>s", input, step("s", "DetectEmptyStream", ""))
	gives(t, "empty", "k,n ,", "g>s", grid("g", "k:String|n:Integer"), step("s", "DetectEmptyStream", ""))

	counts := grid("g", "n:Integer", "2", "0", "-1")
	gives(t, "clones", "n 2 2 0 0 -1 -1", "g>s", counts, step("s", "CloneRow", "nrclones=«1»"))
	gives(t, "clones by a field", "n,is,i 2,N,0 2,Y,1 2,Y,2 0,N,0 -1,N,0", "g>s", counts, step("s", "CloneRow",
		"nrclones=«9» nrcloneinfield=«Y» nrclonefield=«n» addcloneflag=«Y» cloneflagfield=«is» addclonenum=«Y» clonenumfield=«i»"))
}

func TestSeveralStreams(t *testing.T) {
	t.Parallel()
	a, b := grid("a", "id:Integer|v:String", "10|p", "2|q"), grid("b", "id:Integer|v:String", "9|x", "2|y")
	gives(t, "sorted merge", "id,v 10,p 9,x 2,q 2,y", "a>s b>s", a, b, step("s", "SortedMerge", fields("name=«id» ascending=«N»")))
	gives(t, "every pair", "id,v,id_1,v_1 9,x,10,p 9,x,2,q 2,y,10,p 2,y,2,q", "a>s b>s", a, b,
		step("s", "JoinRows", "main=«b» <compare><condition>function=«=» <conditions/></condition></compare>"))
	gives(t, "some pairs", "id,v,id_1,v_1 10,p,9,x 10,p,2,y", "a>s b>s", a, b,
		step("s", "JoinRows", "<compare><condition>leftvalue=«id» function=«>» rightvalue=«id_1»</condition></compare>"))
	gives(t, "multiway", "k,a,k_1,b,k_2 2,p,2,x,2 2,q,2,x,2 2,p,2,y,2 2,q,2,y,2 10,r,10,z,10", "a>s b>s c>s",
		grid("a", "k:Integer|a:String", "1|o", "2|p", "2|q", "10|r"), grid("b", "k:Integer|b:String", "2|x", "2|y", "10|z"),
		grid("c", "k:Integer", "1", "2", "10"),
		step("s", "MultiwayMergeJoin", "join_type=«INNER» step0=«a» step1=«b» step2=«c» <keys>key=«k» key=«k» key=«k»</keys>"))
}

func TestMovingAverageSkipsNulls(t *testing.T) {
	t.Parallel()
	gives(t, "of two", "X,n,mean a,1, a,, a,2,1.5 a,4,3 b,8,", "g>s", grid("g", "X:String|n:Integer", "a|1", "a|", "a|2", "a|4", "b|8"),
		step("s", "GroupBy", "all_rows=«Y» <group><field>name=«X»</field></group>"+
			fields("aggregate=«mean» subject=«n» type=«MOVING_AVG» valuefield=«2»")))
}
