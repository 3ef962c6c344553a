(Function becomes_a_builder ((n int) (it java/lang/Object)) java/lang/String
  (LetPrim text (InvokeDynamic makeConcatWithConstants "(BLjava/lang/Object;)Ljava/lang/String;" (Bootstrap (InvokeStatic java/lang/invoke/StringConcatFactory makeConcatWithConstants "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;") "a\u{1}\u{2}\u{1}" "\u{1}") n it))
  (InvokeContinuation return text))

; The order of the two calls of `toString` is the JDK's to choose.
(Function two_objects_stay ((a java/lang/Object) (b java/lang/Object)) java/lang/String
  (LetPrim text (InvokeDynamic makeConcatWithConstants "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/String;" (Bootstrap (InvokeStatic java/lang/invoke/StringConcatFactory makeConcatWithConstants "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;") "\u{1}\u{1}") a b))
  (InvokeContinuation return text))

;; Expected
(Function becomes_a_builder ((v0 int) (v1 java/lang/Object)) java/lang/String
  (LetPrim v2 (New java/lang/StringBuilder))
  (LetPrim v3 (Construct java/lang/StringBuilder <init> "(Ljava/lang/String;)V" v2 "a"))
  (LetPrim v4 (InvokeVirtual java/lang/StringBuilder append "(I)Ljava/lang/StringBuilder;" v3 v0))
  (LetPrim v5 (InvokeVirtual java/lang/StringBuilder append "(Ljava/lang/String;)Ljava/lang/StringBuilder;" v4 "\u{1}"))
  (LetPrim v6 (InvokeVirtual java/lang/StringBuilder append "(Ljava/lang/Object;)Ljava/lang/StringBuilder;" v5 v1))
  (LetPrim v7 (InvokeVirtual java/lang/StringBuilder toString "()Ljava/lang/String;" v6))
  (InvokeContinuation return v7))
; two_objects_stay is unchanged
