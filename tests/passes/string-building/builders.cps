(Function literals_join ((n int)) java/lang/String
  (LetPrim raw (New java/lang/StringBuilder))
  (LetPrim b0 (Construct java/lang/StringBuilder <init> "()V" raw))
  (LetPrim b1 (InvokeVirtual java/lang/StringBuilder append "(Ljava/lang/String;)Ljava/lang/StringBuilder;" b0 "a"))
  (LetPrim b2 (InvokeVirtual java/lang/StringBuilder append "(I)Ljava/lang/StringBuilder;" b1 1))
  (LetPrim b3 (InvokeVirtual java/lang/StringBuilder append "(I)Ljava/lang/StringBuilder;" b2 n))
  (LetPrim text (InvokeVirtual java/lang/StringBuilder toString "()Ljava/lang/String;" b3))
  (InvokeContinuation return text))

(Function unread_builder_goes ((n int)) void
  (LetPrim raw (New java/lang/StringBuilder))
  (LetPrim b0 (Construct java/lang/StringBuilder <init> "()V" raw))
  (LetPrim b1 (InvokeVirtual java/lang/StringBuilder append "(I)Ljava/lang/StringBuilder;" b0 n))
  (InvokeContinuation return))

; How a float prints depends on the JDK.
(Function floats_stay ((n int)) java/lang/String
  (LetPrim raw (New java/lang/StringBuilder))
  (LetPrim b0 (Construct java/lang/StringBuilder <init> "()V" raw))
  (LetPrim b1 (InvokeVirtual java/lang/StringBuilder append "(I)Ljava/lang/StringBuilder;" b0 n))
  (LetPrim b2 (InvokeVirtual java/lang/StringBuilder append "(F)Ljava/lang/StringBuilder;" b1 1.5F))
  (LetPrim b3 (InvokeVirtual java/lang/StringBuilder append "(Ljava/lang/String;)Ljava/lang/StringBuilder;" b2 "a"))
  (LetPrim text (InvokeVirtual java/lang/StringBuilder toString "()Ljava/lang/String;" b3))
  (InvokeContinuation return text))

; The callee could see the builder between the two calls.
(Function shared_builder_stays () java/lang/String
  (LetPrim raw (New java/lang/StringBuilder))
  (LetPrim b0 (Construct java/lang/StringBuilder <init> "()V" raw))
  (LetPrim b1 (InvokeVirtual java/lang/StringBuilder append "(Ljava/lang/String;)Ljava/lang/StringBuilder;" b0 "a"))
  (LetPrim call (InvokeStatic A look "(Ljava/lang/Object;)V" b1))
  (LetPrim b2 (InvokeVirtual java/lang/StringBuilder append "(Ljava/lang/String;)Ljava/lang/StringBuilder;" b1 "b"))
  (LetPrim text (InvokeVirtual java/lang/StringBuilder toString "()Ljava/lang/String;" b2))
  (InvokeContinuation return text))

;; Expected
(Function literals_join ((v0 int)) java/lang/String
  (LetPrim v1 (New java/lang/StringBuilder))
  (LetPrim v2 (Construct java/lang/StringBuilder <init> "(Ljava/lang/String;)V" v1 "a1"))
  (LetPrim v3 (InvokeVirtual java/lang/StringBuilder append "(I)Ljava/lang/StringBuilder;" v2 v0))
  (LetPrim v4 (InvokeVirtual java/lang/StringBuilder toString "()Ljava/lang/String;" v3))
  (InvokeContinuation return v4))
(Function unread_builder_goes ((v0 int)) void
  (InvokeContinuation return))
; floats_stay is unchanged
; shared_builder_stays is unchanged
