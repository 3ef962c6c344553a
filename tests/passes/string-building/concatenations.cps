(Function literal_moves_into_the_recipe ((n int)) java/lang/String
  (LetPrim text (InvokeDynamic makeConcatWithConstants "(II)Ljava/lang/String;" (Bootstrap (InvokeStatic java/lang/invoke/StringConcatFactory makeConcatWithConstants "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;") "\u{1}-\u{1}") 7 n))
  (InvokeContinuation return text))

; Without an argument, the result could be one shared string.
(Function last_argument_stays () java/lang/String
  (LetPrim text (InvokeDynamic makeConcatWithConstants "(I)Ljava/lang/String;" (Bootstrap (InvokeStatic java/lang/invoke/StringConcatFactory makeConcatWithConstants "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;") "a\u{1}") 7))
  (InvokeContinuation return text))

;; Expected
(Function literal_moves_into_the_recipe ((v0 int)) java/lang/String
  (LetPrim v1 (InvokeDynamic makeConcatWithConstants "(I)Ljava/lang/String;" (Bootstrap (InvokeStatic java/lang/invoke/StringConcatFactory makeConcatWithConstants "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;") "7-\u{1}") v0))
  (InvokeContinuation return v1))
; last_argument_stays is unchanged
